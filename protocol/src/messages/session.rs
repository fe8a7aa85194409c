//! Sessions and their forks.

catalog! {
    owner_required():
        "Only the session's owner can do that.",
        "只有会话的所有者可以执行此操作。";

    session_read_only():
        "You can watch this session, but not take part in it.",
        "你可以查看此会话，但不能参与。";

    owner_immutable():
        "A session keeps its one owner.",
        "会话的所有者不能更改。";

    owner_disabled():
        "The account of this session's owner is disabled.",
        "此会话所有者的账号已停用。";

    lease_lost():
        "This server no longer drives the session.",
        "此会话已不由这台服务器运行。";

    title_length(max):
        "A title has between 1 and {max} characters.",
        "标题须为 1 到 {max} 个字符。";

    fork_turn_out_of_range(max):
        "`before_turn` must be between 1 and {max}.",
        "before_turn 须在 1 到 {max} 之间。";

    fork_workspace_required():
        "Name a workspace of your own in `workspace_id` to fork this session.",
        "要创建此会话的分支，请选择你自己的工作区。";

    fork_of_subagent():
        "A subagent's session cannot be forked. Fork the session that started it.",
        "子智能体的会话不能创建分支，请从启动它的会话创建。";

    rerun_turn_missing(turn):
        "There is no turn {turn} to rerun.",
        "没有第 {turn} 轮可以重新运行。";

    compaction_stopped():
        "Stopped.",
        "已停止。";

    nothing_to_summarize():
        "There is nothing to summarise yet.",
        "还没有可以总结的内容。";

    summary_empty():
        "The model wrote no summary.",
        "模型没有写出摘要。";

    job_not_ended():
        "The job's server has not ended it yet.",
        "运行该任务的服务器还没有终止它。";
}
