//! `skill`: loads a skill's instructions, or one of its other files.

use async_trait::async_trait;
use files::Root;
use protocol::extensions::Origin;
use serde::Deserialize;
use serde_json::json;

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement, read_file};

pub(super) fn tool() -> Tool {
    Tool::new::<LoadSkill>(
        "skill",
        "Load one of the skills listed in <news>, before work that its description fits.",
        json!({
            "name": { "type": "string" },
            "file": { "type": "string", "description": "Read this file from the skill's folder instead" },
            "offset": { "type": "integer" },
        }),
        &["name"],
    )
}

#[derive(Deserialize)]
struct LoadSkill {
    name: String,
    file: Option<String>,
    offset: Option<usize>,
}

#[async_trait]
impl Invocation for LoadSkill {
    async fn get_requirement(&self, _: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        Ok(ToolRequirement::ReadOnly)
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let library = context.library.clone();
        context
            .checkout
            .with_files(move |root| {
                let skills = library.read(Some(root));
                let skill = skills.iter().find(|skill| skill.is_for_model() && skill.command.name == self.name);
                let skill = skill.ok_or_else(|| format!("There is no skill {:?}.", self.name))?;
                let Some(file) = self.file.filter(|file| !file.is_empty()) else {
                    return Ok(skill.instructions().into());
                };
                if skill.command.origin == Origin::Workspace {
                    return Ok(read_file(root, &skill.directory.join(file).to_string_lossy(), self.offset, None)?);
                }
                let mut read = read_file(&Root::open(&skill.directory, Vec::new())?, &file, self.offset, None)?;
                read.result.observed_file = None;
                Ok(read)
            })
            .await?
    }
}
