//! Puts a turn's steps into words.

use std::collections::BTreeSet;

use icondata_lu::{
    LuBlocks, LuBookOpen, LuBot, LuFilePen, LuFilePlus, LuFileText, LuFolderSearch, LuSearch, LuSquareTerminal,
    LuTerminal, LuWrench,
};
use leptos::prelude::*;
use protocol::extensions::MCP_TOOL_PREFIX;
use protocol::turn::{Call, CallStatus};

use crate::i18n::{count, tr};

pub struct Wording {
    pub icon: icondata_core::Icon,
    /// In the list of steps.
    pub name: String,
    /// While it runs.
    pub doing: String,
}

pub fn wording(tool: &str) -> Wording {
    let (icon, name, doing) = match tool {
        "read" => (LuFileText, tr("Read", "读取"), tr("Reading", "正在读取")),
        "write" => (LuFilePlus, tr("Write", "写入"), tr("Writing", "正在写入")),
        "edit" => (LuFilePen, tr("Edit", "编辑"), tr("Editing", "正在编辑")),
        "grep" => (LuSearch, tr("Search", "搜索"), tr("Searching", "正在搜索")),
        "glob" => (LuFolderSearch, tr("Find", "查找"), tr("Finding", "正在查找")),
        "bash" => (LuTerminal, tr("Run", "运行"), tr("Running", "正在运行")),
        "job" => (LuSquareTerminal, tr("Job", "后台任务"), tr("Checking a job", "正在查看后台任务")),
        "skill" => (LuBookOpen, tr("Skill", "技能"), tr("Loading a skill", "正在加载技能")),
        "task" => (LuBot, tr("Subagent", "子智能体"), tr("Subagent at work", "子智能体正在工作")),
        _ => {
            let external = tool.strip_prefix(MCP_TOOL_PREFIX).map(|name| (LuBlocks, name.replacen("__", " · ", 1)));
            let (icon, name) = external.unwrap_or((LuWrench, tool.to_owned()));
            return Wording { icon, doing: tf!("Calling {name}", "正在调用 {name}"), name };
        }
    };
    Wording { icon, name: name.to_owned(), doing: doing.to_owned() }
}

/// "Read 4 files, edited 2, ran 3 commands". A file counts once, and only if the call worked.
pub fn summary(calls: &[RwSignal<Call>]) -> String {
    let (mut read, mut edited) = (BTreeSet::new(), BTreeSet::new());
    let (mut searches, mut commands, mut subagents, mut others, mut failed) = (0, 0, 0, 0, 0);
    for call in calls {
        call.with(|call| match (call.status, call.tool.as_str()) {
            (CallStatus::Failed, _) => failed += 1,
            (CallStatus::Done, "read") => _ = read.insert(call.target.clone()),
            (CallStatus::Done, "write" | "edit") => _ = edited.insert(call.target.clone()),
            (CallStatus::Done, "grep" | "glob") => searches += 1,
            (CallStatus::Done, "bash") => commands += 1,
            (CallStatus::Done, "task") => subagents += 1,
            (CallStatus::Done, _) => others += 1,
            _ => {}
        });
    }
    let files = |n| count(n, "file", "files", "个文件");
    let (read, edited) = (read.len(), edited.len());
    let parts = [
        (read, tf!("read {}", "读取了 {}", files(read))),
        (edited, tf!("edited {}", "编辑了 {}", if read > 0 { tf!("{edited}", "{edited} 个") } else { files(edited) })),
        (searches, tf!("made {}", "搜索了 {}", count(searches, "search", "searches", "次"))),
        (commands, tf!("ran {}", "运行了 {}", count(commands, "command", "commands", "条命令"))),
        (subagents, tf!("used {}", "使用了 {}", count(subagents, "subagent", "subagents", "个子智能体"))),
        (others, tf!("made {}", "进行了 {}", count(others, "other call", "other calls", "次其他调用"))),
        (failed, tf!("{} failed", "{}失败", count(failed, "step", "steps", "个步骤"))),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(n, _)| *n > 0).map(|(_, words)| words).collect();
    let mut line = match (parts.len(), calls.len()) {
        (0, 0) => tr("Thought it through", "已思考").to_owned(),
        (0, steps) => tf!("{} unfinished", "{}未完成", count(steps, "step", "steps", "个步骤")),
        _ => parts.join(tr(", ", "，")),
    };
    if let Some(first) = line.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    line
}
