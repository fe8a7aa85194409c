//! MCP server definitions and connections.

catalog! {
    mcp_file_changed(name):
        "{name} has changed. Read it again first.",
        "{name} 已有改动，请先重新查看。";

    mcp_settings_full(max):
        "Settings can hold at most {max} MCP servers.",
        "设置中最多只能有 {max} 个 MCP 服务器。";

    mcp_name_shadowed():
        "A server in Settings has the same name.",
        "设置中已有同名的服务器。";

    mcp_definition_unreadable():
        "It was saved under another secret key. Paste it again.",
        "它是用另一个主密钥保存的，请重新粘贴。";

    mcp_config_too_large():
        "The text has more than 1 MiB. Keep only the \"mcpServers\" part.",
        "文本超过了 1 MiB，请只保留 \"mcpServers\" 部分。";

    mcp_config_line(line, cause):
        "Line {line}: {cause}",
        "第 {line} 行：{cause}";

    mcp_json_invalid(detail):
        "{detail}.",
        "JSON 无效：{detail}。";

    mcp_json_curly_quotes(detail):
        "{detail}. JSON needs straight quotes.",
        "JSON 无效：{detail}。JSON 须使用半角直引号。";

    mcp_too_many_servers(max):
        "There can be at most {max} MCP servers.",
        "最多只能有 {max} 个 MCP 服务器。";

    mcp_no_servers():
        "It names no server.",
        "其中没有任何服务器。";

    mcp_duplicate_name(name):
        "There are two servers named {name:?}.",
        "有两个服务器都叫“{name}”。";

    mcp_name_invalid(max):
        "A server's name is one line of 1 to {max} characters.",
        "服务器名称须为一行，1 到 {max} 个字符。";

    mcp_expected_boolean():
        "Expected true or false.",
        "此处应为 true 或 false。";

    mcp_expected_string():
        "Expected a string.",
        "此处应为字符串。";

    mcp_expected_config():
        "Expected JSON such as {{\"mcpServers\": {{\"name\": {{\"command\": \"…\"}}}}}}.",
        "此处应为 JSON，其中 \"mcpServers\" 下是各服务器的名称和配置。";

    mcp_name_required():
        "This server needs a name: {{\"mcpServers\": {{\"name\": {{…}}}}}}.",
        "这个服务器缺少名称，请把它放在 \"mcpServers\" 下的某个名称之下。";

    mcp_expected_string_map():
        "Expected an object such as {{\"NAME\": \"value\"}}.",
        "此处应为由名称和值组成的对象。";

    mcp_expected_server_object(name):
        "{name:?} should be an object, with a \"command\" or a \"url\".",
        "“{name}”应为含有 \"command\" 或 \"url\" 的对象。";

    mcp_transport_required(name):
        "{name:?} needs either a \"command\" or a \"url\".",
        "“{name}”需要 \"command\" 或 \"url\" 中的一个。";

    mcp_timeout_invalid():
        "\"timeout\" is a number of seconds, or from 1000 on of milliseconds.",
        "\"timeout\" 应为秒数，1000 及以上则按毫秒计。";

    mcp_sse_unsupported():
        "The older SSE transport is not supported. Use \"type\": \"http\" and the server's streamable HTTP address, which usually ends in /mcp.",
        "不支持旧的 SSE 传输方式。请使用 \"type\": \"http\" 和该服务器的 Streamable HTTP 地址，它通常以 /mcp 结尾。";

    mcp_command_empty():
        "The command is empty.",
        "命令是空的。";

    mcp_quote_unclosed():
        "A quote in this command line is not closed.",
        "这条命令中有引号没有闭合。";

    mcp_variable_unset(name):
        "${{{name}}} has no value. Write the value in its place, or set the variable and restart Switchback.",
        "变量 {name} 没有值。请直接填写它的值，或设置该变量后重启 Switchback。";

    mcp_header_invalid(name):
        "The header {name:?} is not valid.",
        "请求头“{name}”无效。";

    mcp_url_invalid(detail):
        "The address is not valid: {detail}.",
        "地址无效：{detail}。";

    mcp_token_required():
        "The server wants a token. Give it one in \"headers\": signing in through a browser is not supported.",
        "该服务器需要令牌，请在 \"headers\" 中提供。不支持通过浏览器登录。";

    mcp_spawn_failed(program, detail):
        "{program} could not be started: {detail}",
        "无法启动 {program}：{detail}";

    mcp_unreachable(detail):
        "The server could not be reached: {detail}",
        "无法连接到该服务器：{detail}";

    mcp_exited_early():
        "The server stopped before it answered.",
        "该服务器在响应之前就停止了。";

    mcp_handshake_failed(detail):
        "The server did not answer as an MCP server does: {detail}",
        "该服务器的响应不符合 MCP 协议：{detail}";

    mcp_tool_list_failed(detail):
        "The server did not list its tools: {detail}",
        "该服务器没有列出它的工具：{detail}";

    mcp_start_timeout(seconds):
        "The server did not start within {seconds} s.",
        "该服务器没有在 {seconds} 秒内启动。";

    mcp_stopped():
        "The server stopped.",
        "该服务器已停止。";

    mcp_unresponsive():
        "The server stopped answering.",
        "该服务器不再响应。";

    mcp_failure_with_stderr(cause, stderr):
        "{cause}\n{stderr}",
        "{cause}\n{stderr}";
}
