//! A checkpoint runs twice: in the forward sweep, where it saves nothing but copies of the variables
//! that it uses, and on those copies just before its part of the backward sweep.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;

use super::{Emitter, Side, Within};
use crate::analyse::Slot;
use crate::ir::{Branch, Checkpoint, Stmt, Ty, VarId};
use crate::words::without_self;

/// A variable or a tangent from outside the checkpoint.
struct Input {
    name: TokenStream,
    keeping: Keeping,
}

enum Keeping {
    /// For numbers and shadows, which are sure to be `Clone` and to borrow nothing.
    Clone,
    Snapshot,
    /// It never changes, so one copy serves every turn of a loop.
    SharedSnapshot,
}

impl Emitter<'_> {
    pub(super) fn shared_copies(&self, branch: &Branch) -> Ident {
        self.derived_name("copies", branch.result)
    }

    pub(super) fn first_run(&self, branch: &Branch, checkpoint: &Checkpoint) -> TokenStream {
        let run = self.without_saves().run(branch);

        let (span, inputs) = (checkpoint.span, self.inputs(&self.run(branch)));
        let copies = inputs.iter().enumerate().map(|(position, Input { name, keeping })| {
            let operands = quote_spanned! {span=>
                __form, __form.target(&#name), |__value| (&&__rt::copy::Original(__value)).copy_for_check()
            };
            let copies = self.shared_copies(branch);
            let snapshot = match keeping {
                Keeping::Clone => return quote!(::core::clone::Clone::clone(&#name)),
                Keeping::Snapshot => quote_spanned!(span=> __rt::checkpoint::Snapshot::new(#operands)),
                Keeping::SharedSnapshot => quote_spanned!(span=> #copies.once(#position, #operands)),
            };
            quote_spanned!(span=> { let __form = (&&&__rt::Probe::of(&#name)).form(); #snapshot })
        });
        let (name, fingerprints) = (
            self.derived_name("copied", branch.result),
            self.fingerprints(branch, checkpoint),
        );
        let save = self.save(
            Slot::Inputs(branch.result),
            || quote!((#name, #fingerprints)),
        );
        quote!(let #name = (#(#copies,)*); #run #save)
    }

    pub(super) fn checkpoint_adjoint(
        &self,
        branch: &Branch,
        checkpoint: &Checkpoint,
    ) -> TokenStream {
        let (block, run) = (&branch.arms[0].block, self.run(branch));
        let inputs = self.inputs(&run);
        let declarations = inputs.iter().enumerate().map(|(position, Input { name, keeping })| {
            let position = syn::Index::from(position);
            match keeping {
                Keeping::Clone => quote!(let mut #name = ::core::clone::Clone::clone(&__inputs.#position);),
                _ => quote!(let mut #name = __inputs.#position.open(); let mut #name = #name.variable();),
            }
        });
        let fingerprints = self.fingerprints(branch, checkpoint);
        let first = quote!(__first);
        let confirm =
            quote_spanned!(checkpoint.span=> __rt::checkpoint::confirm(#first, &#fingerprints));
        // The first run has noted whatever a nested derivative loses.
        let lost = block
            .any(|stmt| matches!(stmt, Stmt::Call(call) if call.tolerant))
            .then(|| quote!(let __lost = __rt::None;));
        let replay = without_self(quote!(#lost #(#declarations)* #run #confirm;));
        let slots = self
            .saves
            .replayed(branch)
            .iter()
            .filter_map(|&slot| self.declare_slot(slot));
        let (buffers, cursors, sweep) = (
            self.buffers(block),
            self.cursors(block),
            self.backward(block),
        );
        let slot = self.slot_name(Slot::Inputs(branch.result));
        quote!(if let __rt::Some((__inputs, __first)) = &#slot { #buffers #(#slots)* { #replay } #cursors #sweep })
    }

    /// Its calls count as repeated, so that no callee does its backward work during the first run.
    fn run(&self, branch: &Branch) -> TokenStream {
        let (binding, body) = (
            self.binding(branch.result),
            self.forward(&branch.arms[0].block, Within::REPEATED),
        );
        quote!(#binding = { #body };)
    }

    /// What `run` takes from outside. The rest of what it mentions never changes, and the pullback captures it.
    fn inputs(&self, run: &TokenStream) -> Vec<Input> {
        // The IR keeps plain code as tokens, and only lowering can tell their free names.
        let free: BTreeSet<String> = crate::lower::free_names(run)
            .iter()
            .map(Ident::to_string)
            .collect();
        let (mut in_loops, mut flags) = (BTreeSet::new(), BTreeSet::new());
        self.function.body.walk(&mut |stmt| {
            if let Stmt::Branch(branch) = stmt {
                flags.extend(branch.arms.iter().map(|arm| arm.flag));
            }
            if let Stmt::Loop(repeat) = stmt {
                in_loops.insert(repeat.counter);
                repeat
                    .body
                    .walk(&mut |inner| in_loops.extend(inner.defines()));
            }
        });
        let mut inputs = Vec::new();
        for (var, info) in self.vars.all().filter(|(var, _)| !flags.contains(var)) {
            let keeping = match info.ty {
                Ty::Int | Ty::Float(_) => Keeping::Clone,
                _ if info.mutable || in_loops.contains(&var) => Keeping::Snapshot,
                _ => Keeping::SharedSnapshot,
            };
            let plain = Input {
                name: self.plain_name(var),
                keeping,
            };
            let tangent = Input {
                name: self.shadow_name(Side::Tangent, var),
                keeping: if self.is_lent(var) {
                    Keeping::Snapshot
                } else {
                    Keeping::Clone
                },
            };
            let tangent = self.mode.has_tangents().then_some(tangent);
            inputs.extend(
                [plain]
                    .into_iter()
                    .chain(tangent)
                    .filter(|input| free.contains(&input.name.to_string())),
            );
        }
        inputs
    }

    fn fingerprints(&self, branch: &Branch, checkpoint: &Checkpoint) -> TokenStream {
        let fingerprint = |&var: &VarId| {
            let (name, star) = (
                self.plain_name(var),
                matches!(self.vars[var].ty, Ty::Exclusive(_)).then(|| quote!(*)),
            );
            quote!((&__rt::Probe::of(&#star #name)).fingerprint(&#star #name))
        };
        let fingerprints = checkpoint
            .changed
            .iter()
            .chain([&branch.result])
            .map(fingerprint);
        quote!([#(#fingerprints),*])
    }
}
