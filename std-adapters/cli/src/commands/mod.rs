pub(crate) mod demo;
pub(crate) mod dump;
pub(crate) mod encode;
pub(crate) mod scene;
pub(crate) mod state;
