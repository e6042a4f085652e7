//! The answers of a debug build, which has no optimiser, to a crate that turns its own debug assertions off.

use std::sync::Once;

use proc_macro2::TokenStream;

use crate::protocol::{Answer, OutlineRequest, Request};

const REASON: &str = "a debug build has no optimiser; to have it, add `[profile.dev.package.autodiff-optimiser]` with `debug-assertions = false`";

impl Request {
    pub fn answer(&self) -> Result<Answer, String> {
        // Not a lint, which `deny(warnings)` would make an error.
        static WARNING: Once = Once::new();
        WARNING
            .call_once(|| eprintln!("warning: #[differentiate] has no fast path here: {REASON}"));
        Err(REASON.to_owned())
    }
}

impl OutlineRequest {
    pub fn answer(&self) -> Option<(TokenStream, TokenStream)> {
        None
    }
}
