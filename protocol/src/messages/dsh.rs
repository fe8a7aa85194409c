//! Imports of DeepSeek Harness logs.

catalog! {
    dsh_unreadable(detail):
        "it cannot be read: {detail}",
        "无法读取：{detail}";

    dsh_too_large(max_gib):
        "A log has at most {max_gib} GiB, unpacked.",
        "日志解压后不能超过 {max_gib} GiB。";

    dsh_line_too_long(max_mib):
        "a line has at most {max_mib} MiB",
        "单行不能超过 {max_mib} MiB";

    dsh_corrupt(detail):
        "the file is damaged from here on ({detail})",
        "文件从此处起已损坏（{detail}）";

    dsh_not_a_log(cause):
        "this starts neither a Switchback export nor a DeepSeek Harness log ({cause})",
        "这既不是 Switchback 导出文件的开头，也不是 DeepSeek Harness 日志的开头（{cause}）";

    dsh_version_unsupported(found, max):
        "the log has format {found}, and formats 0 to {max} can be read",
        "日志的格式为 {found}，而只能读取格式 0 到 {max}";

    dsh_subagent_log(path, cause):
        "Its subagent's log {path}: {cause}",
        "其子智能体的日志 {path}：{cause}";

    dsh_row_invalid(kind, detail):
        "this {kind} is not valid: {detail}",
        "此 {kind} 无效：{detail}";

    dsh_event_incomplete():
        "the event lacks its `seq` or `time`",
        "事件缺少 seq 或 time";

    dsh_event_out_of_order(seq):
        "event {seq} is repeated or out of order",
        "事件 {seq} 重复或顺序有误";

    dsh_call_id_missing():
        "the tool's result names no call",
        "工具结果没有指明对应的调用";

    dsh_turn_failed():
        "The turn failed.",
        "这一轮失败了。";
}
