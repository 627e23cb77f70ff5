//! JSON contracts, session state machines and heap storage for live 3D scene streams.
//!
//! This crate needs an allocator and nothing else: it does no I/O and reads no clock. It re-exports
//! all of [`usot_codec`], subject by subject, and has the same features. Two of its own, `freed` and
//! `mavlink`, let a [`Relay`](pose::Relay) write those wires.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;

pub mod editor;
pub mod feed;
pub mod json;
pub mod pose;
pub mod scene;
mod seen;
pub mod storage;
pub mod stream;
pub mod world;

#[doc(hidden)]
pub use usot_codec::internal;
pub use usot_codec::{beacon, error, flow, frame, freed, id, io, link, space, time};
