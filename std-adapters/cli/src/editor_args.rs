//! Which editor a command means.

use usot_std::editor::{Editor, EditorError};

use crate::report::note;

#[derive(clap::Args)]
pub(crate) struct EditorArgs {
    /// The editor's Remote Control. If none is named and nothing is on port 30001, 30010 is tried
    /// [default: $UE_SHED_REMOTE_CONTROL_ENDPOINT, or else http://127.0.0.1:30001]
    #[arg(long, value_name = "URL", global = true)]
    editor: Option<String>,
}

impl EditorArgs {
    /// Calls `reach` with the URL that was given, or else with the usual ones.
    pub(crate) fn with_urls<T>(&self, reach: impl FnOnce(&[&str]) -> T) -> T {
        let variable =
            || std::env::var(Editor::URL_VARIABLE).ok().filter(|url| !url.trim().is_empty());
        match self.editor.clone().or_else(variable) {
            Some(url) => reach(&[&url]),
            None => reach(&Editor::USUAL_URLS),
        }
    }

    pub(crate) fn connect(&self) -> Result<Editor, EditorError> {
        self.with_urls(|urls| {
            let editor = Editor::connect_to_any(urls)?;
            if urls.len() > 1 && editor.url() != urls[0] {
                note(format_args!(
                    "the editor answers at {}, and not at {}",
                    editor.url(),
                    urls[0]
                ));
            }
            Ok(editor)
        })
    }
}
