//! Imports. A message in lower case is the `cause` of `import_line`.

catalog! {
    import_too_large(max_mib):
        "An import has at most {max_mib} MiB. Stop the server and use `switchback import`.",
        "导入的文件不能超过 {max_mib} MiB。请停止服务器，改用 switchback import。";

    import_empty():
        "The file is empty.",
        "文件是空的。";

    import_session_id_invalid():
        "A session's id is not valid.",
        "有会话的 ID 无效。";

    import_session_busy():
        "The session that this export continues is in use. Try again.",
        "此导出所接续的会话正在使用中，请重试。";

    import_line(line, cause):
        "Line {line}: {cause}.",
        "第 {line} 行：{cause}";

    import_not_an_export():
        "this is not a Switchback export; choose an exported .jsonl file",
        "这不是 Switchback 的导出文件，请选择导出的 .jsonl 文件";

    import_is_dsh_log():
        "this is a DeepSeek Harness log; use `switchback import`",
        "这是 DeepSeek Harness 的日志，请使用 switchback import";

    import_version_unsupported(found, supported):
        "the export has format {found}, and this Switchback reads {supported}; upgrade it",
        "导出文件的格式为 {found}，而此 Switchback 只能读取格式 {supported}，请升级";

    import_trailing_data():
        "the export has ended; import one file at a time",
        "导出内容已结束，请一次导入一个文件";

    import_truncated():
        "the file stops here, before the end of the export",
        "文件在此中断，导出内容不完整";

    import_not_utf8():
        "it is not UTF-8 text",
        "不是 UTF-8 文本";

    import_json_incomplete():
        "it is cut off, or is not one whole JSON object",
        "内容被截断，或不是完整的 JSON 对象";

    import_hash_mismatch():
        "the content does not match its hash",
        "内容与其哈希值不符";

    import_header_expected():
        "a `session` line was expected",
        "此处应为 session 行";

    import_session_id_length(max_bytes):
        "a session's id is one line of at most {max_bytes} bytes",
        "会话 ID 须为一行，最多 {max_bytes} 字节";

    import_too_many_sessions(max):
        "an export holds at most {max} sessions",
        "一个导出文件最多包含 {max} 个会话";

    import_subagent_orphaned():
        "every session but the first must be a subagent of a turn above it",
        "除第一个会话外，每个会话都须是前面某一轮的子智能体";

    import_session_duplicated():
        "this session is in the file twice",
        "此会话在文件中出现了两次";

    import_base64_invalid():
        "the content is not valid Base64",
        "内容不是有效的 Base64";

    import_blob_too_large(max_mib):
        "a content has at most {max_mib} MiB",
        "单项内容不能超过 {max_mib} MiB";

    import_kept_turn_missing():
        "the summary keeps a turn that is not there",
        "摘要保留的轮次不存在";


    import_attachment_missing():
        "it names an attachment that the file does not hold",
        "引用的附件不在文件中";

    import_event_out_of_order(expected, found):
        "event {expected} was expected, but this is event {found}",
        "此处应为事件 {expected}，实际是事件 {found}";

    import_turns_overlap():
        "a turn starts before the last one has ended",
        "上一轮尚未结束，新的一轮就已开始";

    import_event_outside_turn():
        "the event is outside any turn",
        "该事件不属于任何一轮";

    import_turn_out_of_order():
        "the turn's number is out of order",
        "轮次编号顺序有误";

    import_time_out_of_range():
        "a time is out of range",
        "时间超出范围";

    import_count_out_of_range():
        "a count of tokens or milliseconds is out of range",
        "token 数或毫秒数超出范围";

    import_image_type_mismatch():
        "an image is not of the type that it claims",
        "图片的实际类型与声明不符";

    import_survey_incomplete():
        "the survey lacks questions or options",
        "问卷缺少问题或选项";

    import_answer_unexpected():
        "it answers something that was not asked",
        "回答没有对应的提问";

    import_path_forbidden(path):
        "the checkpoint names {path:?}, which no restore may touch",
        "检查点包含恢复不能改动的路径“{path}”";
}
