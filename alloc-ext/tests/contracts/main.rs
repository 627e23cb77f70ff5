//! The JSON contracts.

mod editor;
mod feed;
mod mutate;
mod packet;
mod play;
mod world;
mod world_scene;
