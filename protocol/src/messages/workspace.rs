//! Workspaces, and cloning a repository into one.

catalog! {
    workspace_required():
        "Add a workspace first.",
        "请先添加工作区。";

    workspace_name_invalid(max_bytes):
        "A workspace's name has 1 to {max_bytes} bytes, no slash, and no dot in front.",
        "工作区名称须为 1 到 {max_bytes} 字节，不能含斜杠，也不能以点开头。";

    workspace_name_taken(name):
        "You already have a folder named {name}.",
        "你已经有名为 {name} 的文件夹。";

    workspace_has_sessions():
        "This workspace still has sessions. Delete them first, archived ones too.",
        "请先删除此工作区的会话，包括已归档的。";

    path_not_unicode():
        "The folder's path is not valid Unicode.",
        "文件夹的路径不是有效的 Unicode。";

    not_a_directory(path):
        "{path} is not a folder.",
        "{path} 不是文件夹。";

    inside_data_directory(path):
        "{path} is inside the server's data folder.",
        "{path} 位于服务器的数据文件夹内。";

    directory_unreadable(path, detail):
        "The folder {path} cannot be opened: {detail}",
        "无法打开文件夹 {path}：{detail}";

    repository_url_scheme():
        "A repository's address must start with http:// or https://.",
        "仓库地址须以 http:// 或 https:// 开头。";

    repository_redirects():
        "The repository's address redirects. Use the final one, which often ends in .git.",
        "仓库地址会重定向。请使用最终地址，它通常以 .git 结尾。";

    repository_host_not_public(host):
        "{host} has no public address. An admin can allow it in SWITCHBACK_GIT_HOSTS.",
        "{host} 没有公网地址。管理员可以在 SWITCHBACK_GIT_HOSTS 中允许它。";

    clone_failed(cause):
        "The repository could not be cloned: {cause}",
        "无法克隆仓库：{cause}";

    clone_timeout():
        "it took more than 10 minutes.",
        "用时超过了 10 分钟。";

    git_spawn_failed(detail):
        "git did not start ({detail}).",
        "git 未能启动（{detail}）。";
}
