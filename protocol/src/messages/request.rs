//! Errors that any request can get.

catalog! {
    internal_error():
        "The server failed to complete the request. Its log has the cause.",
        "服务器未能完成请求，原因见服务器日志。";

    storage_full():
        "The server's disk is full. Free some space, then try again.",
        "服务器磁盘已满，请释放空间后重试。";

    // `resource` is an English noun, so the Chinese text omits it.
    not_found(resource):
        "There is no such {resource}.",
        "要找的内容不存在，可能已被删除。{resource:.0}";

    method_not_allowed():
        "This route does not take that method.",
        "此路由不接受该请求方法。";

    unknown_host():
        "This server does not answer to that host name. Start it with --public-url to add one.",
        "此服务器不接受该主机名。请在启动时用 --public-url 添加。";

    foreign_origin():
        "Requests from other sites are refused.",
        "不接受来自其他网站的请求。";

    request_too_large(max_mib):
        "A request has at most {max_mib} MiB.",
        "请求不能超过 {max_mib} MiB。";

    url_contains_nul():
        "The address holds a NUL character.",
        "地址中含有 NUL 字符。";

    upload_timeout():
        "The upload took too long.",
        "上传超时。";

    too_many_sockets():
        "The server has as many open connections as it can take.",
        "服务器的连接数已达上限。";

    query_too_long(max):
        "A query has at most {max} characters.",
        "搜索内容最多 {max} 个字符。";

    history_query_too_long(max_bytes):
        "A search has at most {max_bytes} bytes.",
        "搜索内容最多 {max_bytes} 字节。";

    setting_out_of_range(name, max):
        "`{name}` must be between 1 and {max}.",
        "{name} 须在 1 到 {max} 之间。";

    invalid_cursor():
        "The cursor is not one that this API gave out.",
        "分页位置无效，请刷新页面。";
}
