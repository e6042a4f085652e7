//! Where a pointer points at run time: in integers that never change, or in some that carry it between blocks.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::table::{Pointer, shape};
use crate::ir::{Int, Place, Step, Stmt, Ty, VarId, Vars};

/// Where a pointer points at one moment. `None` is a constant, which has no shadow.
#[derive(Clone)]
pub enum Address {
    Known(Option<Place>),
    /// The variable holds one of the numbers.
    Chosen(VarId, Vec<(usize, Option<Place>)>),
}

impl Address {
    pub fn along(&self, path: &[Step]) -> Address {
        let along = |place: &Option<Place>| place.clone().map(|place| place.along(path));
        match self {
            Address::Known(place) => Address::Known(along(place)),
            Address::Chosen(which, choices) => Address::Chosen(
                *which,
                choices
                    .iter()
                    .map(|(number, place)| (*number, along(place)))
                    .collect(),
            ),
        }
    }

    /// This address if `found` is 1, and `otherwise` if it is 0.
    pub fn if_found(
        self,
        found: VarId,
        otherwise: Place,
        vars: &mut Vars,
        out: &mut Vec<Stmt>,
    ) -> Address {
        let (which, choices) = match self {
            Address::Known(place) => (found, vec![(0, place)]),
            Address::Chosen(inner, choices) => {
                let which = vars.generated("choice", Ty::Int);
                let number = Int::Var(found) * (Int::Var(inner) + Int::ONE);
                out.push(Stmt::define(which, number.code(vars, Span::call_site())));
                (which, choices)
            }
        };
        let choices = choices
            .into_iter()
            .map(|(number, place)| (number + 1, place));
        Address::Chosen(
            which,
            [(0, Some(otherwise))].into_iter().chain(choices).collect(),
        )
    }

    /// What it is once `which` is known to hold `number`.
    pub fn given(&self, which: VarId, number: usize) -> Address {
        match self {
            Address::Chosen(own, choices) if *own == which => {
                let choice = choices.iter().find(|(own, _)| *own == number);
                Address::Known(choice.and_then(|(_, place)| place.clone()))
            }
            other => other.clone(),
        }
    }
}

/// The pattern for each choice, in a `match` on their variable.
pub fn patterns(choices: &[(usize, Option<Place>)]) -> impl Iterator<Item = TokenStream> {
    let numbers = choices[1..]
        .iter()
        .zip(choices)
        .map(|(_, (number, _))| *number);
    let numbers = numbers.map(Literal::usize_unsuffixed);
    numbers.map(|number| quote!(#number)).chain([quote!(_)])
}

pub struct Registers {
    /// One more than the index of the target, or zero for none.
    which: VarId,
    /// Their indices are variables of their own.
    targets: Vec<Place>,
    may_be_null: bool,
}

impl Registers {
    pub fn new(pointer: &Pointer, vars: &mut Vars) -> Registers {
        let which = vars.generated("which", Ty::Int);
        let mut register = |_: &Int| Int::Var(vars.generated("offset", Ty::Int));
        let targets = pointer.targets.iter();
        Registers {
            which,
            targets: targets
                .map(|target| target.with_indices(&mut register))
                .collect(),
            may_be_null: pointer.may_be_null,
        }
    }

    pub fn declare(&self, vars: &Vars) -> Stmt {
        let offsets = self.targets.iter().flat_map(Place::indices);
        let all = offsets
            .flat_map(|offset| offset.reads())
            .chain([self.which]);
        let names = all.map(|var| &vars[var].name);
        Stmt::plain(quote!(#(let mut #names = 0usize;)*))
    }

    pub fn store(&self, address: &Address, vars: &Vars) -> Stmt {
        Stmt::plain(match address {
            Address::Known(place) => self.assignments(place.as_ref(), vars),
            Address::Chosen(which, choices) => {
                let (which, patterns) = (&vars[*which].name, patterns(choices));
                let arms = choices
                    .iter()
                    .map(|(_, place)| self.assignments(place.as_ref(), vars));
                quote!(match #which { #(#patterns => { #arms })* };)
            }
        })
    }

    fn assignments(&self, place: Option<&Place>, vars: &Vars) -> TokenStream {
        let which = &vars[self.which].name;
        let Some(place) = place else {
            return quote!(#which = 0;);
        };
        let is_it = |target: &Place| shape(target) == shape(place);
        let position = self.targets.iter().position(is_it);
        let position = position.expect("the table has every target");
        let code = |int: Int| int.code(vars, Span::call_site());
        let registers = self.targets[position].indices().into_iter().map(code);
        // The reference may be in a `None`, whose indices mean nothing.
        let values = place.indices().into_iter().map(Int::saturating).map(code);
        let number = Literal::usize_unsuffixed(position + 1);
        quote!(#which = #number; #(#registers = #values;)*)
    }

    /// Reads them into variables of their own, which the backward sweep can save.
    pub fn load(
        &self,
        is_possible: impl Fn(&Place) -> bool,
        vars: &mut Vars,
        out: &mut Vec<Stmt>,
    ) -> Address {
        let mut read = |stem: &str, register: &Int| {
            let var = vars.generated(stem, Ty::Int);
            out.push(Stmt::define(var, register.code(vars, Span::call_site())));
            var
        };
        let mut choices = Vec::new();
        for (number, target) in (1..).zip(&self.targets) {
            if is_possible(target) {
                let place = target.with_indices(&mut |register| Int::Var(read("i", register)));
                choices.push((number, Some(place)));
            }
        }
        choices.extend(self.may_be_null.then_some((0, None)));
        if choices.len() <= 1 {
            return Address::Known(choices.pop().and_then(|(_, place)| place));
        }
        Address::Chosen(read("choice", &Int::Var(self.which)), choices)
    }
}
