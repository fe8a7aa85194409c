//! Prompts, their attachments, and Optimize.

catalog! {
    prompt_empty():
        "The message is empty.",
        "消息是空的。";

    prompt_too_large():
        "A message has at most 1 MiB of text. Put the rest in a file.",
        "消息文字不能超过 1 MiB，请把其余内容放进文件。";

    prompt_not_owned():
        "That message is someone else's.",
        "这条消息是别人发的。";

    prompt_not_queued():
        "That message is no longer in the queue.",
        "这条消息已不在队列中。";

    queue_full(max, max_mib):
        "The queue is full at {max} messages or {max_mib} MiB. Wait, or remove one.",
        "队列已满（上限为 {max} 条消息或 {max_mib} MiB）。请稍等，或移除一条。";

    attachment_too_large(name, max_mib):
        "{name} is larger than {max_mib} MiB.",
        "{name} 超过了 {max_mib} MiB。";

    too_many_attachments(max):
        "A message has at most {max} attachments.",
        "每条消息最多 {max} 个附件。";

    attachment_missing(name):
        "{name} is no longer on the server. Attach it again.",
        "{name} 已不在服务器上，请重新添加。";

    images_unsupported(model):
        "{model} cannot read images. Choose another model, or remove them.",
        "{model} 无法读取图片。请换一个模型，或移除图片。";

    attachment_type_unsupported(name):
        "{name} is neither a PNG, JPEG, GIF or WebP image nor Unicode text.",
        "{name} 既不是 PNG、JPEG、GIF 或 WebP 图片，也不是 Unicode 文本。";

    attachment_text_too_large(name):
        "{name} has more than 1 MiB of text. Put it in the workspace and refer to it with @.",
        "{name} 的文字超过 1 MiB。请把它放进工作区，再用 @ 引用。";

    rewrite_incomplete():
        "The model did not finish its rewrite.",
        "模型没有完成改写。";

    rewrite_changed_references():
        "The rewrite changed the references.",
        "改写结果改动了文件引用。";

    optimize_disabled():
        "Optimize is switched off in Settings.",
        "优化已在设置中关闭。";

    draft_empty():
        "The draft is empty.",
        "草稿是空的。";

    draft_too_large(max_kib):
        "Optimize takes at most {max_kib} KiB of text.",
        "一次最多优化 {max_kib} KiB 文字。";
}
