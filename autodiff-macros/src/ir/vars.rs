//! The variables of a program, and what they tell of places and indices.

use std::ops::{Index, IndexMut};

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

use super::place::{Int, Place, Relation, Step, VarId};
use super::ty::Ty;

pub struct Var {
    /// Unique in the program.
    pub name: Ident,
    pub ty: Ty,
    pub mutable: bool,
    pub annotation: Option<syn::Type>,
    /// How to compute this index again.
    pub formula: Option<Int>,
    /// For an index that is read from a parameter and never stored: the code that reads it.
    pub source: Option<TokenStream>,
    /// For an index that is the length of a sequence: the shadow of that.
    pub length_of: Option<Place>,
    /// Whether a `&mut` into it is kept in a variable outside every loop.
    pub lent: bool,
    /// Where this float was read.
    pub origin: Option<Place>,
    /// The name that the user gave it, for a trace.
    pub label: Option<Ident>,
    /// The shadow that it shares with another variable.
    pub alias: Option<Place>,
    /// How often the plain code uses this temporary, if that is known.
    pub uses: Option<u8>,
    /// Whether a `let` or a pattern names it.
    pub is_named: bool,
    /// Set if it has no value, and its shadow is only the address of another.
    pub pointer: Option<Pointer>,
    /// The fields of this struct or enum that were given shared references.
    pub references: Vec<Vec<Step>>,
    /// Whether it is `&owner.field`, uncoerced, so that the field stays as it is while this is in use.
    pub borrows_field: bool,
    /// Whether it is the lens of a `View`.
    pub is_view: bool,
    /// Whether its shadow is declared outside a loop, and yet carries nothing from one turn to the next.
    pub is_refilled: bool,
    /// Whether it stands for the shadow that a chosen constant lacks, so that no callee may write it.
    pub is_stand_in: bool,
    /// Whether its shadow is zero unless the one parameter that it is lent to writes it.
    pub is_blank: bool,
    /// Whether only a callee knows the type of its shadow, so that no second one can be made.
    pub is_passed_on: bool,
    /// Whether it is a closure's parameter, which only rustc knows not to be a `&mut`.
    pub is_untyped_parameter: bool,
}

/// The part that a variable plays in following a `&mut` that may be pointed elsewhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    /// It moves when the user's `&mut` does.
    Variable,
    /// It is where that one pointed at one mention, which may be in order to move it.
    ReadFrom(VarId),
    /// The same, once another variable holds it.
    Fixed,
}

#[derive(Default)]
pub struct Vars(Vec<Var>);

impl Vars {
    pub fn add(&mut self, name: Ident, ty: Ty) -> VarId {
        self.0.push(Var {
            name,
            ty,
            mutable: false,
            annotation: None,
            formula: None,
            source: None,
            length_of: None,
            lent: false,
            origin: None,
            label: None,
            alias: None,
            uses: None,
            is_named: false,
            pointer: None,
            references: Vec::new(),
            borrows_field: false,
            is_view: false,
            is_refilled: false,
            is_stand_in: false,
            is_blank: false,
            is_passed_on: false,
            is_untyped_parameter: false,
        });
        self.newest()
    }

    /// A variable for a stage after lowering.
    pub fn generated(&mut self, stem: &str, ty: Ty) -> VarId {
        self.add(quote::format_ident!("__{stem}_{}", self.len()), ty)
    }

    pub fn forget_aliases(&mut self, is_gone: impl Fn(&Place) -> bool) {
        for var in &mut self.0 {
            var.alias.take_if(|place| is_gone(place));
        }
    }

    pub fn named(&self, name: &Ident) -> Option<&Var> {
        self.0.iter().find(|var| var.name == *name)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> impl Iterator<Item = (VarId, &Var)> {
        (0..).map(VarId).zip(&self.0)
    }

    pub fn newest(&self) -> VarId {
        VarId(self.0.len() - 1)
    }
}

impl Index<VarId> for Vars {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.0[id.0]
    }
}

impl IndexMut<VarId> for Vars {
    fn index_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.0[id.0]
    }
}

impl Place {
    /// Whether it is known to hold a shared reference to more than a number.
    pub fn is_large_reference(&self, vars: &Vars) -> bool {
        let is_field = |path: &Vec<Step>| {
            let field = Place::from(self.root).along(path);
            matches!(self.relation_to(&field), Relation::Inside([]))
        };
        self.ty(vars).is_large_reference() || vars[self.root].references.iter().any(is_field)
    }

    /// The type of what is there, if the root's own type tells it.
    pub fn ty(&self, vars: &Vars) -> Ty {
        self.path
            .iter()
            .fold(vars[self.root].ty.clone(), |ty, step| match step {
                Step::Index(_) => ty.element(),
                Step::Range(..) => ty.element().sequence(),
                Step::Field(name) => name
                    .parse()
                    .map_or(Ty::Unknown, |position| ty.field(position)),
                Step::Variant(_) | Step::Located(_) => Ty::Unknown,
            })
    }

    /// With formulas in place of the indices that have them.
    pub fn expanded(&self, vars: &Vars) -> Place {
        self.with_indices(&mut |index| index.expanded(vars))
    }
}

impl Int {
    /// As code beside the user's own variables.
    pub fn code(&self, vars: &Vars, span: Span) -> TokenStream {
        self.code_with(span, &|var| match &vars[var] {
            Var {
                source: Some(source),
                ..
            } => source.clone(),
            Var {
                name, ty: Ty::Int, ..
            } => quote!(#name),
            Var { name, .. } => quote_spanned!(span=> __rt::index(&#name)),
        })
    }

    /// With formulas in place of the variables that have them.
    pub fn expanded(&self, vars: &Vars) -> Int {
        self.expanded_within(vars, 8)
    }

    // The depth is bounded because each level may double the size.
    fn expanded_within(&self, vars: &Vars, depth: usize) -> Int {
        self.replace(&mut |var| match &vars[var].formula {
            Some(formula) if depth > 0 => formula.expanded_within(vars, depth - 1),
            _ => Int::Var(var),
        })
    }
}
