//! Siblings of entry points that exist only to explain, when called, why they cannot be.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::emit::stand_in;
use crate::expand::entry::Entry;
use crate::mode::Mode;
use crate::signature::Signature;

/// `reason` is the runtime's trait that carries the message.
pub fn stand_ins(signature: &Signature, modes: &[Mode], reason: &str) -> TokenStream {
    let (arguments, directions) = (signature.params.len(), signature.differentiated().count());
    let entry_points = [
        ("grad", arguments),
        ("value_and_grad", arguments),
        ("jvp", arguments + directions),
    ];
    let mut stand_ins = TokenStream::new();
    let jacobian = Entry::new(signature)
        .may_have_rows()
        .then_some(("jacobian", arguments));
    for (name, arity) in entry_points.into_iter().chain(jacobian) {
        for &mode in modes {
            // A caller of any of them also calls the first, so one bound gives one message.
            let reason = (mode == modes[0]).then_some(reason);
            let sibling = stand_in(&mode.sibling(&format_ident!("{name}")), arity, mode, reason);
            stand_ins.extend(quote!(#[doc(hidden)] pub #sibling));
        }
    }
    stand_ins
}
