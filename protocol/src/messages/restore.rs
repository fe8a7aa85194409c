//! Checkpoints and restores.

catalog! {
    restore_target_required():
        "Give one of `before_turn`, `version` and `undo`.",
        "请提供 before_turn、version 和 undo 中的一个。";

    restore_in_other_workspace():
        "Files can only be restored in the session's own workspace.",
        "只能在会话自己的工作区中恢复文件。";

    version_in_other_workspace():
        "That version works in another workspace.",
        "那个版本属于另一个工作区。";

    restore_already_undone():
        "That restore has been undone.",
        "这次恢复已被撤销。";

    checkpoint_expired():
        "This file's checkpoint has passed the retention limit.",
        "这个文件的检查点已超过保留期限。";

    overwrite_mismatch(path):
        "`overwrite` for {path} must be the preview's `seen`.",
        "对 {path} 的覆盖选择与预览不符。";

    restore_choice_ambiguous(path):
        "The choice for {path} has both `overwrite` and `hunks`. Give at most one.",
        "对 {path} 的选择同时包含 overwrite 和 hunks，最多只能提供一个。";

    restore_in_progress():
        "Another restore is under way in this workspace.",
        "这个工作区里有另一次恢复正在进行。";

    turn_in_progress():
        "A turn is running in this workspace. Stop it, or wait for it to end.",
        "这个工作区里有一轮正在运行。请停止它，或等它结束。";

    turn_in_progress_in_session(title):
        "A turn is running in this workspace, in “{title}”. Stop it, or wait for it to end.",
        "这个工作区的会话“{title}”里有一轮正在运行。请停止它，或等它结束。";

    restore_conflicts(paths):
        "Nothing was restored. Someone else may have changed {paths}. Choose keep or overwrite for each.",
        "没有恢复任何内容。有文件可能被别人改动过（{paths}），请逐个选择保留或覆盖。";

    restore_many_conflicts(paths):
        "Nothing was restored. Someone else may have changed {paths} and more. Choose keep or overwrite for each.",
        "没有恢复任何内容。有文件可能被别人改动过（{paths} 等），请逐个选择保留或覆盖。";

    restore_content_expired(path):
        "Nothing was restored. The checkpoint of {path} has expired. Choose to keep that file.",
        "没有恢复任何内容。{path} 的检查点已过期，请选择保留该文件。";

    restore_failed(cause):
        "The restore failed: {cause}.",
        "恢复失败：{cause}。";

    restore_content_missing(path):
        "the saved content of {path} is missing or damaged",
        "{path} 保存的内容已丢失或损坏";

    restore_path_forbidden(path):
        "{path:?} is not a path that a restore may touch",
        "恢复不能改动路径“{path}”";

    restore_snapshot_too_large():
        "the files to be replaced are too large for a safety snapshot",
        "要替换的文件太大，无法先行备份";

    rollback_failed(cause, detail):
        "the restore failed ({cause}), and so did putting the files back ({detail})",
        "恢复出错（{cause}），还原文件时也出错（{detail}）";
}
