//! Surveys and approvals, with their Markdown rendered.

use events::UserInputRequest;
use protocol::approval::Subject;
use protocol::html::Html;
use protocol::survey::SurveyMode;
use protocol::turn::Item;

use crate::convert::IntoApi;

pub(super) fn render_request(request: UserInputRequest) -> Item {
    match request {
        UserInputRequest::Survey(survey) => {
            let mut survey = survey.into_api();
            let block: fn(&str) -> Html =
                if survey.mode == SurveyMode::Grid { render::inline } else { render::markdown };
            for question in &mut survey.questions {
                question.question_html = block(&question.question);
                question.header_html = question.header.as_deref().map(render::inline).unwrap_or_default();
                for option in &mut question.options {
                    option.title_html = render::inline(&option.title);
                    option.description_html = option.description.as_deref().map(block).unwrap_or_default();
                }
            }
            Item::Survey { survey, outcome: None }
        }
        UserInputRequest::Approval(approval) => {
            let mut approval = approval.into_api();
            if let Subject::Plan { markdown, html } = &mut approval.subject {
                *html = render::markdown(markdown);
            }
            Item::Approval { approval, verdict: None }
        }
    }
}
