//! Where saved values live: in variables that the pullback captures, or in a loop's records.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

use super::Emitter;
use crate::analyse::Slot;
use crate::ir::{Block, Int, Loop, Stmt, Ty, VarId};

impl Slot {
    fn is_optional(self) -> bool {
        matches!(self, Slot::Locator(_) | Slot::Pullback(_) | Slot::Inputs(_))
    }
}

impl Emitter<'_> {
    /// Whether the user's own variable can be captured or recorded.
    fn is_captured_directly(&self, slot: Slot) -> bool {
        let (Slot::Index(var) | Slot::Number(var)) = slot else {
            return false;
        };
        let info = &self.vars[var];
        (self.saves.local.contains(&slot) || self.position_of(var).is_some())
            && !info.mutable
            && matches!(info.ty, Ty::Int | Ty::Float(_))
            && info.name != "self"
    }

    /// Whether it is empty on some paths.
    pub(super) fn is_option(&self, slot: Slot) -> bool {
        slot.is_optional() && !self.saves.local.contains(&slot)
    }

    pub(super) fn slot_name(&self, slot: Slot) -> TokenStream {
        match slot {
            Slot::Index(var) | Slot::Number(var) if self.is_captured_directly(slot) => {
                return self.plain_name(var);
            }
            Slot::Flag(var) => return self.plain_name(var),
            Slot::Index(var) if self.saves.is_counter(var) => return self.plain_name(var),
            Slot::Partial(var, 0) => self.derived_name("slope", var),
            Slot::Index(var) | Slot::Number(var) | Slot::Locator(var) => {
                self.derived_name("saved", var)
            }
            Slot::Partial(var, position) => {
                self.derived_name(&format!("slope{}", position + 1), var)
            }
            Slot::Start(counter) => self.derived_name("start", counter),
            Slot::Pullback(var) => self.derived_name("pullback", var),
            Slot::Inputs(var) => self.derived_name("inputs", var),
        }
        .into_token_stream()
    }

    /// Stores `value` if the backward sweep needs it.
    pub(super) fn save(
        &self,
        slot: Slot,
        value: impl FnOnce() -> TokenStream,
    ) -> Option<TokenStream> {
        if !self.saves.needs(slot) || self.is_captured_directly(slot) {
            return None;
        }
        let (name, value) = (self.slot_target(slot), value());
        let value = if self.is_option(slot) {
            quote!(__rt::Some(#value))
        } else {
            value
        };
        let declaration = self.is_declared_by_saving(slot).then(|| quote!(let));
        Some(quote!(#declaration #name = #value;))
    }

    pub(super) fn is_declared_by_saving(&self, slot: Slot) -> bool {
        self.saves.local.contains(&slot) && !slot.is_optional()
            || self.saves.on_entry.contains(&slot)
    }

    /// The slot as the forward sweep assigns to it.
    pub(super) fn slot_target(&self, slot: Slot) -> TokenStream {
        let name = self.slot_name(slot);
        if self.is_variable(slot) || self.saves.on_entry.contains(&slot) {
            name
        } else {
            quote!(*#name)
        }
    }

    /// Stores a variable that has just been defined, as an index or as a factor.
    pub(super) fn save_variable(&self, var: VarId) -> TokenStream {
        let index = self.save(Slot::Index(var), || {
            Int::Var(var).code(self.vars, Span::call_site())
        });
        let number = self.save(Slot::Number(var), || self.plain_name(var));
        quote!(#index #number)
    }

    /// Whether the forward sweep holds the slot itself, rather than a reference into a record.
    pub(super) fn is_variable(&self, slot: Slot) -> bool {
        self.saves.outside_loops.contains(&slot) || self.saves.written_late.contains(&slot)
    }

    pub(super) fn declare_slot(&self, slot: Slot) -> Option<TokenStream> {
        if self.saves.local.contains(&slot) {
            return None;
        }
        let (name, initial) = (self.slot_name(slot), self.initial(slot));
        Some(quote!(let mut #name = #initial;))
    }

    fn initial(&self, slot: Slot) -> TokenStream {
        let is_primitive = |var: VarId| matches!(&self.vars[var].ty, Ty::Float(Some(name)) if name == "f32" || name == "f64");
        match slot {
            Slot::Index(_) | Slot::Start(_) => quote!(0usize),
            Slot::Flag(_) => quote!(false),
            Slot::Number(var) if !self.mode.has_tangents() && is_primitive(var) => quote!(0.0),
            Slot::Number(_) | Slot::Partial(..) => quote!(::core::default::Default::default()),
            Slot::Locator(_) | Slot::Pullback(_) | Slot::Inputs(_) => quote!(__rt::None),
        }
    }

    pub(super) fn outer_slots(&self) -> TokenStream {
        let slots = self.saves.outside_loops.iter();
        slots.filter_map(|&slot| self.declare_slot(slot)).collect()
    }

    /// Notes, for each parameter that may be read again, whether the caller keeps it.
    pub(super) fn keepers(&self) -> TokenStream {
        let declare = |&var: &VarId| {
            let (keeper, name) = (self.keeper(var), self.plain_name(var));
            match self.position_of(var) {
                Some(position) => {
                    quote!(let #keeper = __rt::Keeper::new(&#name[..], #position, &__call);)
                }
                None => quote!(let #keeper = __rt::Keeper::captured(&#name[..], &__call);),
            }
        };
        self.saves.kept.iter().map(declare).collect()
    }

    pub(super) fn keeper(&self, param: VarId) -> Ident {
        self.derived_name("kept", param)
    }

    /// The buffers of a loop: its records, then a copy of each column that may not be kept.
    pub(super) fn tapes(&self, repeat: &Loop) -> Vec<Ident> {
        let columns = self
            .saves
            .kernel(repeat)
            .into_iter()
            .flat_map(|kernel| &kernel.columns);
        let copies = columns.map(|(column, _)| self.derived_name("copies", *column));
        [self.derived_name("tape", repeat.counter)]
            .into_iter()
            .chain(copies)
            .collect()
    }

    /// Every buffer of the loops in `block`.
    pub(super) fn tapes_within(&self, block: &Block) -> Vec<Ident> {
        let mut tapes = Vec::new();
        block.walk_outside_checkpoints(&mut |stmt| {
            if let (Stmt::Loop(repeat), true) = (stmt, stmt.is_linear()) {
                tapes.extend(self.tapes(repeat));
            }
        });
        tapes
    }

    /// Declares the buffers of the loops and checkpoints in `block`.
    pub(super) fn buffers(&self, block: &Block) -> TokenStream {
        let (tapes, mut copies) = (self.tapes_within(block), Vec::new());
        block.walk_outside_checkpoints(&mut |stmt| {
            if let (Stmt::Branch(branch), true) = (stmt, stmt.is_checkpoint()) {
                copies.push(self.shared_copies(branch));
            }
        });
        quote! {
            #(let mut #tapes = __rt::Buffer::new();)*
            #(let mut #copies = __rt::checkpoint::Copies::default();)*
        }
    }

    /// Views of the buffers that the backward sweep shortens as it goes, leaving them whole for another run.
    pub(super) fn cursors(&self, block: &Block) -> TokenStream {
        let mut tapes = Vec::new();
        block.walk_outside_checkpoints(&mut |stmt| {
            if let (Stmt::Loop(repeat), true) = (stmt, stmt.is_linear()) {
                let is_whole = !self.saves.needs(Slot::Start(repeat.counter));
                tapes.extend(self.tapes(repeat).into_iter().skip(is_whole.into()));
            }
        });
        quote!(#(let mut #tapes = &#tapes[..];)*)
    }

    /// What begins and what ends an iteration's record. If a jump may cut the iteration short, the
    /// record goes on the tape at once and is filled in there.
    pub(super) fn record(&self, repeat: &Loop, is_reserved: bool) -> (TokenStream, TokenStream) {
        let push = if is_reserved {
            quote!(push_reserved)
        } else {
            quote!(push)
        };
        let (slots, tape) = (self.saves.record(repeat), &self.tapes(repeat)[0]);
        let names = slots.iter().map(|&slot| self.slot_name(slot));
        if repeat.body.exits().is_empty() {
            return (
                slots
                    .iter()
                    .filter_map(|&slot| self.declare_slot(slot))
                    .collect(),
                quote!(#tape.#push((#(#names,)*));),
            );
        }
        let initial = slots.iter().map(|&slot| self.initial(slot));
        (
            quote!(let (#(#names,)*) = #tape.#push((#(#initial,)*));),
            quote!(),
        )
    }

    /// The pattern for a record, behind a reference.
    pub(super) fn record_pattern(&self, repeat: &Loop) -> TokenStream {
        let field = |&slot: &Slot| {
            let (by_ref, name) = (
                slot.is_optional().then(|| quote!(ref)),
                self.slot_name(slot),
            );
            quote!(#by_ref #name)
        };
        let fields = self.saves.record(repeat).iter().map(field);
        quote!(&(#(#fields,)*))
    }
}
