//! Which editor a command means.

use usot_std::editor::{Editor, EditorError};

#[derive(clap::Args)]
pub(crate) struct EditorArgs {
    /// The editor's Remote Control [default: $UE_SHED_REMOTE_CONTROL_ENDPOINT, or else
    /// http://127.0.0.1:30001]
    #[arg(long, value_name = "URL", global = true)]
    editor: Option<String>,
}

impl EditorArgs {
    pub(crate) fn connect(&self) -> Result<Editor, EditorError> {
        let variable =
            || std::env::var(Editor::URL_VARIABLE).ok().filter(|url| !url.trim().is_empty());
        Editor::connect(
            self.editor.clone().or_else(variable).as_deref().unwrap_or(Editor::DEFAULT_URL),
        )
    }
}
