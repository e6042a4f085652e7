//! Corners of Rust's semantics. Whichever path takes a program must agree with its plain function.
#![allow(
    unused,
    private_interfaces,
    suspicious_double_ref_op,
    clippy::all,
    reason = "the odd ways of writing are what is tested"
)]

mod closures;
mod coercions;
mod copies;
mod doubled;
mod escapes;
mod inferred;
mod instances;
mod integers;
mod literals;
mod methods;
mod modules;
mod names;
mod panics;
mod ranges;
mod rules;
mod storage;
#[cfg(feature = "rayon")]
mod threads;
mod unjoined;
