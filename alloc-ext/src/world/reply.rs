use alloc::string::String;

use crate::json::{self, Document};

/// The server's answer to an action. The effect shows in a later snapshot, and not here.
///
/// ```
/// use usot_alloc::world::Receipt;
///
/// let receipt = Receipt::from_json(r#"{"ok":true,"result":{"entity_id":"hay-cart"}}"#)?;
/// assert_eq!((receipt.is_accepted, receipt.id.as_deref()), (true, Some("hay-cart")));
/// # Ok::<(), usot_alloc::json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipt {
    /// Whether the server says that it has carried the action out.
    pub is_accepted: bool,
    /// The normalised id of the entity, NPC or quest.
    pub id: Option<String>,
    /// The server's words.
    pub message: Option<String>,
}

impl Receipt {
    /// Reads the body of a reply with status 200. That of any other status is plain text.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        let document = Document::parse(text.as_ref())?;
        let root = document.root();
        let is_ok: bool = root.required("ok")?;
        let result = if is_ok { root.field("result")? } else { root };
        let id = |key| result.optional::<String>(key);
        Ok(Self {
            is_accepted: result.optional("ok")? != Some(false),
            id: id("entity_id")?.or(id("npc_id")?).or(id("quest_id")?),
            message: result.optional("message")?,
        })
    }
}
