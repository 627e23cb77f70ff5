use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};

use super::stable::resource_value;
use crate::json;
use crate::scene::Resource;

pub(super) fn resource_name(model: &str) -> String {
    format!("model:{}", resource_value(model))
}

/// For each logical model key, the asset that each kind of client loads.
///
/// ```
/// use usot_alloc::world::Assets;
///
/// let assets = Assets::from_json(r#"{"entity.cart": {"web": "/cart.glb", "unreal": "/Game/Cart"}}"#)?;
/// assert_eq!(assets.path("entity.cart", "web"), Some("/cart.glb"));
/// assert_eq!(assets.path_of("model:entity.cart".try_into()?, "unreal"), Some("/Game/Cart"));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assets(BTreeMap<String, BTreeMap<String, String>>);

impl Assets {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads an object of model keys, each with an object of clients and their paths.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        let table: BTreeMap<String, _> = json::read(text.as_ref())?;
        Ok(Self(table.into_iter().map(|(model, paths)| (resource_name(&model), paths)).collect()))
    }

    /// Sets one path.
    pub fn insert(&mut self, model: &str, client: &str, path: &str) {
        self.0.entry(resource_name(model)).or_default().insert(client.into(), path.into());
    }

    /// What `client` loads for a model key.
    pub fn path(&self, model: &str, client: &str) -> Option<&str> {
        self.path_of(resource_name(model).as_str().try_into().ok()?, client)
    }

    /// What `client` loads for a resource of a world's scene, or of a replica of it.
    pub fn path_of(&self, resource: Resource<'_>, client: &str) -> Option<&str> {
        self.0.get(&resource.to_string())?.get(client).map(String::as_str)
    }
}
