//! Answers to surveys and approval requests.

catalog! {
    note_too_long(max_bytes):
        "A note has at most {max_bytes} bytes.",
        "备注最多 {max_bytes} 字节。";

    approval_once_only():
        "This can only be allowed once.",
        "此操作只能允许一次。";

    question_not_pending():
        "That question has been answered, or is no longer being asked.",
        "这个问题已被回答，或不再等待回答。";

    answer_unexpected(id):
        "The answer {id:?} is repeated, or fits no question.",
        "回答“{id}”重复，或不对应任何问题。";

    option_unknown(option, id):
        "{option:?} is not an option of question {id:?}.",
        "“{option}”不是问题“{id}”的选项。";

    single_option_required(id):
        "Question {id:?} takes one option.",
        "问题“{id}”只能选一项。";

    answer_too_long(id, max_bytes):
        "The text for question {id:?} is longer than {max_bytes} bytes.",
        "问题“{id}”的回答超过了 {max_bytes} 字节。";
}
