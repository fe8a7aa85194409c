//! Provider settings, and failed requests to a model.

catalog! {
    provider_unknown(id):
        "There is no provider {id:?}.",
        "找不到服务商“{id}”。";

    model_not_configured():
        "No model is set up. Add a provider in Settings.",
        "尚未设置模型，请在设置中添加服务商。";

    provider_removed():
        "This session's provider is gone. Choose another model.",
        "此会话的服务商已被移除，请选择其他模型。";

    stored_key_unreadable():
        "The stored key was encrypted with another secret key. Enter it again in Settings.",
        "已保存的密钥是用另一个主密钥加密的，请在设置中重新输入。";

    monthly_limit_reached(limit):
        "The monthly limit of {limit} tokens is used up. An admin can raise it.",
        "每月 {limit} token 的额度已用完，管理员可以调高。";

    model_id_invalid(max_bytes):
        "A model id is one line of at most {max_bytes} bytes.",
        "模型 ID 须为一行，最多 {max_bytes} 字节。";

    too_many_models(max):
        "A provider has at most {max} models.",
        "每个服务商最多 {max} 个模型。";

    too_many_providers(max):
        "There can be at most {max} providers.",
        "最多只能有 {max} 个服务商。";

    scripted_provider_built_in():
        "The scripted model is built in.",
        "脚本模型是内置的。";

    scripted_model_unsupported():
        "The tour's model only follows its script. Add a provider in Settings to use this.",
        "导览的模型只会按脚本回复。要使用此功能，请在设置中添加服务商。";

    url_contains_credentials():
        "The address must not hold a user name or password. Give the key by itself.",
        "地址中不能包含用户名或密码，请单独填写密钥。";

    url_scheme():
        "The address must start with http:// or https://.",
        "地址须以 http:// 或 https:// 开头。";

    url_too_long(max_bytes):
        "An address has at most {max_bytes} bytes.",
        "地址最多 {max_bytes} 字节。";

    key_required_for_new_url():
        "The address has changed, so enter the key again.",
        "地址已更改，请重新输入密钥。";

    key_invalid():
        "The key holds a space or a character that no key has. Copy it again.",
        "密钥中含有空格或不应出现的字符，请重新复制。";

    key_too_long(max_bytes):
        "A key has at most {max_bytes} bytes.",
        "密钥最多 {max_bytes} 字节。";

    key_header_invalid():
        "The API key holds a line break or a control character.",
        "API 密钥中含有换行或控制字符。";

    provider_url_scheme():
        "The provider's address must be an http:// or https:// URL.",
        "服务商的地址须以 http:// 或 https:// 开头。";

    provider_redirects():
        "The provider's address redirects, which is not followed, to protect the key. Use the final address.",
        "服务商的地址会重定向。为保护密钥，不会跟随重定向，请填写最终地址。";

    model_list_invalid():
        "The provider did not answer with a list of models. Check its address, which often ends in /v1.",
        "服务商没有返回模型列表。请检查地址，它通常以 /v1 结尾。";

    response_not_a_stream():
        "The provider did not answer with a stream. Check its address, which often ends in /v1.",
        "服务商没有返回流式响应。请检查地址，它通常以 /v1 结尾。";

    provider_http_status(status):
        "The provider answered with HTTP {status}.",
        "服务商返回了 HTTP {status}。";

    provider_http_error(detail, status):
        "{detail} (HTTP {status})",
        "服务商的答复（HTTP {status}）：{detail}";

    content_filtered():
        "The provider's content filter stopped the reply.",
        "服务商的内容过滤中止了回复。";

    reply_too_large():
        "The provider's reply passed the size limit.",
        "服务商的回复超过了大小上限。";

    reply_timeout():
        "The provider's reply passed the time limit.",
        "服务商的回复超过了时间上限。";

    provider_stream_error():
        "The provider reported an error in the middle of its reply.",
        "服务商在回复中途报告了错误。";

    provider_out_of_capacity():
        "The provider ran out of capacity in the middle of its reply.",
        "服务商在回复中途资源不足。";

    provider_idle_timeout(seconds):
        "The provider sent nothing for {seconds} s.",
        "服务商 {seconds} 秒内没有发来任何内容。";

    provider_json_invalid(detail):
        "The provider sent something unreadable: {detail}",
        "无法解析服务商发来的内容：{detail}";

    provider_stream_invalid(detail):
        "The provider's stream is damaged: {detail}",
        "服务商的数据流已损坏：{detail}";

    model_timeout():
        "The model did not answer in time.",
        "模型没有及时回答。";

    context_overflow():
        "The model sent nothing: the conversation seems too long for it.",
        "模型没有返回内容：对话对它来说似乎太长了。";

    reply_empty():
        "The model sent an empty reply.",
        "模型返回了空回复。";

    reply_incomplete():
        "The connection closed before the reply was complete.",
        "回复尚未完成，连接就已关闭。";

    connection_failed(host, detail):
        "Could not connect to {host}: {detail}",
        "无法连接到 {host}：{detail}";

    connection_lost(host, detail):
        "Lost the connection to {host}: {detail}",
        "与 {host} 的连接已断开：{detail}";

    http_client_failed(detail):
        "Could not set up HTTP: {detail}",
        "无法初始化 HTTP：{detail}";
}
