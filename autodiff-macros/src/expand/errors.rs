//! Going on after a mistake, so that all of them are reported together.

use proc_macro2::TokenStream;
use syn::Error;

use crate::signature::{Options, Owner, Signature};

#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(Error::into_compile_error).collect()
    }
}

/// Reads a signature. If only the options are at fault, goes on without them, so that callers
/// still find the siblings.
pub fn read_signature(
    written: &syn::Signature,
    options: &Options,
    owner: &Owner,
    errors: &mut Errors,
) -> Option<Signature> {
    errors
        .check(Signature::new(written, options, owner))
        .or_else(|| {
            let mut wrt = options.wrt.clone()?;
            let everything = Signature::new(written, &Options::default(), owner).ok()?;
            wrt.retain(|name| everything.differentiated().any(|param| param.name == *name));
            wrt.sort();
            wrt.dedup();
            let wrt = (!wrt.is_empty()).then_some(wrt);
            Signature::new(
                written,
                &Options {
                    wrt,
                    ..options.clone()
                },
                owner,
            )
            .ok()
        })
}
