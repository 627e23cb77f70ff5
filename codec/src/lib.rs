//! Live 3D scene streams in fixed buffers: bytes go in, checked state comes out.
//!
//! This crate holds every binary format of the project and every rule about state. It does not
//! allocate, wait, read a clock or panic, so the same code runs on a Cortex-M0 and on a desktop.
//!
//! | Module | Subject |
//! | --- | --- |
//! | [`pose`] | **Start here.** Ask for an actor, and get its pose with its age or the reason why not |
//! | [`stream`] | USOT, the actor-transform stream of the UE Shed plugin for Unreal |
//! | [`link`] | The same in a tenth of the bytes, for files and clean cables |
//! | [`beacon`] | Named poses in frames that stand alone, for radios and noise |
//! | [`frame`] | The checked frames that carry those two, and any bytes of your own |
//! | [`freed`] | A pose as a camera-tracking message, for Unreal's Live Link and studio software |
//! | [`scene`] | Tiled scenes, kept in step by snapshots and deltas that commit whole or not at all |
//! | [`feed`] | The messages of the flybrain feed, with views of their picture, sound and spikes |
//! | [`space`], [`id`], [`flow`], [`error`] | The vocabulary of `wired:core`: math, identifiers, queues and budgets, one error |
//! | [`storage`] | Where a type keeps its tables: an array, a borrowed slice or the heap |
//! | [`io`] | Moving bytes between a state machine and a transport |
//! | [`time`] | The caller's clock, as an argument |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `async` | Reading and writing through `embedded-io-async` |
//! | `defmt` | `defmt::Format` on values, errors and counters |
//! | `mint` | Conversions between the types of [`space`] and those of `mint` |
//! | `serde` | `Serialize` and `Deserialize` on values and counters |

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod arith;
pub mod beacon;
pub mod error;
pub mod feed;
pub mod flow;
pub mod frame;
pub mod freed;
mod growth;
mod hex;
pub mod id;
#[doc(hidden)]
pub mod internal;
pub mod io;
pub mod link;
pub mod pose;
pub mod scene;
pub mod space;
pub mod storage;
pub mod stream;
mod text;
pub mod time;
