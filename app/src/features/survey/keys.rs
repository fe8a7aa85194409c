//! Answering by keyboard: a number picks an option, and Enter submits.

use protocol::survey::QuestionKind;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use super::form::Form;
use crate::browser;

pub fn handle(form: Form, event: &KeyboardEvent) {
    if browser::is_ime_event(event) || event.alt_key() {
        return;
    }
    let has_modifier = event.ctrl_key() || event.meta_key();
    let within = |selector| browser::closest(event, selector);
    if event.key() == "Enter" {
        // A plain Enter never sends questions off as skipped.
        if has_modifier || (within("textarea, button, a").is_none() && form.first_open().is_none()) {
            event.prevent_default();
            form.submit();
        }
    } else if let Ok(number @ 1..=9) = event.key().parse::<usize>()
        && !has_modifier
        && within("textarea, [type=text], .skipped").is_none()
        && let focused =
            within("[data-question]").and_then(|question| question.get_attribute("data-question")?.parse().ok())
        && let Some(index) = focused.or_else(|| form.first_open())
        && number <= form.question(index).options.len()
    {
        event.prevent_default();
        form.pick(index, number - 1);
        let stays = form.question(index).kind == QuestionKind::Multi || index + 1 == form.len();
        let (question, control) = if stays { (index, number - 1) } else { (index + 1, 0) };
        if let Some(root) = event.current_target()
            && let Some(control) =
                browser::find_all(root.unchecked_ref(), &format!("[data-question='{question}'] :is(input, textarea)"))
                    .get(control)
        {
            _ = control.focus();
        }
    }
}
