use std::io::{self, Write};

use anyhow::bail;
use serde_json::{Value, json};
use usot_std::editor::{Checkup, SetupStep};

use crate::editor_args::EditorArgs;
use crate::output::{print_json, stdout};
use crate::report::Report;
use crate::text::escaped;

pub(super) fn run(editor: &EditorArgs, as_json: bool, report: &mut Report) -> anyhow::Result<()> {
    let checkup = editor.with_urls(|urls| Checkup::run_with(urls, |it| _ = it.stop_on_ctrl_c()))?;
    if as_json { print_json(&to_json(&checkup)) } else { print(&checkup) }?;
    match checkup.failed {
        Some((SetupStep::Server, _)) => bail!("the set-up fails at the step \"server\""),
        Some((step, _)) => report.fault(format_args!("the set-up fails at the step \"{step}\"")),
        None => {}
    }
    Ok(())
}

fn to_json(checkup: &Checkup) -> Value {
    let passed = checkup
        .passed
        .iter()
        .map(|(step, finding)| json!({ "step": step.to_string(), "ok": true, "message": finding }));
    let failed = checkup.failed.iter().map(|(step, failure)| {
        json!({
            "step": step.to_string(),
            "ok": false,
            "message": failure.message,
            "recovery": failure.recovery,
            "paste": failure.paste,
        })
    });
    json!({ "ok": checkup.failed.is_none(), "steps": passed.chain(failed).collect::<Value>() })
}

fn print(checkup: &Checkup) -> io::Result<()> {
    let mut out = stdout();
    for (step, finding) in &checkup.passed {
        writeln!(out, "ok      {step:8}  {}", escaped(finding))?;
    }
    if let Some((step, failure)) = &checkup.failed {
        writeln!(out, "FAILED  {step:8}  {}", escaped(&failure.message))?;
        writeln!(out, "\n{}", escaped(&failure.recovery))?;
        if !failure.paste.is_empty() {
            writeln!(out, "\n{}", failure.paste.join("\n"))?;
        }
    }
    out.flush()
}
