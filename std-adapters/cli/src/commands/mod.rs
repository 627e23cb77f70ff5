pub(crate) mod demo;
pub(crate) mod dump;
pub(crate) mod encode;
pub(crate) mod state;
