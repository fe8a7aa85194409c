//! Signing in, accounts and roles.

catalog! {
    token_required():
        "Open the address with the token that the server printed when it started, or send the token as `Authorization: Bearer`.",
        "请打开服务器启动时打印的带令牌的地址，或通过 `Authorization: Bearer` 发送令牌。";

    sign_in_required():
        "Sign in, or send an API token from Settings as `Authorization: Bearer`.",
        "请登录，或通过 `Authorization: Bearer` 发送在设置中创建的 API 令牌。";

    wrong_password():
        "The name or the password is wrong.",
        "名字或密码不正确。";

    rate_limited():
        "There were too many tries. Wait a minute.",
        "尝试次数过多，请等一分钟。";

    admin_required():
        "Only an admin can do that.",
        "只有管理员可以执行此操作。";

    admin_required_for_directory():
        "Only an admin can add a folder of the server.",
        "只有管理员可以添加服务器上的文件夹。";

    admin_required_outside_sandbox():
        "Only an admin can allow anything outside the sandbox.",
        "只有管理员可以允许沙箱之外的操作。";

    admin_required_for_full_access():
        "Only an admin can give a session full access.",
        "只有管理员可以给会话完全访问权限。";

    admin_required_for_shared_provider():
        "Only an admin can change a shared provider.",
        "只有管理员可以修改共享的服务商。";

    admin_required_for_provider_url():
        "Only an admin can share a provider or set its address.",
        "只有管理员可以共享服务商或设置其地址。";

    password_length(min, max_bytes):
        "A password has at least {min} characters, and at most {max_bytes} bytes.",
        "密码至少 {min} 个字符，最多 {max_bytes} 字节。";

    user_name_length(max):
        "A name has between 1 and {max} characters.",
        "名字须为 1 到 {max} 个字符。";

    user_name_taken(name):
        "The name {name} is taken.",
        "名字 {name} 已被使用。";

    last_admin():
        "The team needs at least one admin.",
        "团队至少需要一位管理员。";

    not_a_team():
        "This server was started without --team.",
        "此服务器启动时没有使用 --team。";

    reset_own_account():
        "A reset is for another user's account.",
        "只能重置其他用户的密码。";

    invitation_required():
        "You have no account here yet. Ask an admin for an invitation.",
        "你还没有账号，请向管理员索取邀请。";

    sso_declined():
        "The identity provider did not sign you in.",
        "身份提供方没有让你登录。";

    sso_failed(cause):
        "Single sign-on failed: {cause}.",
        "单点登录失败：{cause}。";

    sso_attempt_expired():
        "it was not started in this browser, or took too long",
        "登录不是在此浏览器中发起的，或已超时";

    sso_state_mismatch():
        "it was not started in this browser",
        "登录不是在此浏览器中发起的";

    sso_id_token_missing():
        "the provider sent no ID token",
        "身份提供方没有返回 ID 令牌";

    sso_account_disabled():
        "the account is disabled",
        "账号已停用";

    sso_identity_taken():
        "another account uses that identity",
        "该身份已被其他账号使用";
}
