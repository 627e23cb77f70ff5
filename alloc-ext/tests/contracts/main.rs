//! The JSON contracts.

mod editor;
mod feed;
mod mutate;
mod packet;
mod play;
mod producer;
mod world;
mod world_scene;
