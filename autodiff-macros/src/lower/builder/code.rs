//! The variables and the plain statements written so far.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Lifetime, spanned::Spanned};

use super::names::{Names, key_words};
use crate::ir::{Block, Int, Place, Plain, ShadowType, Stmt, Ty, VarId, Vars};
use crate::lower::model::value::{Hold, Shadow, Value};

pub struct Builder {
    pub vars: Vars,
    pub names: Names,
    /// The statements of the block being built.
    pub stmts: Vec<Stmt>,
    /// The items that both sweeps must see.
    pub items: TokenStream,
    /// Indices read from parameters, which are the same throughout, by their text.
    fixed_indices: Vec<(String, VarId)>,
}

impl Builder {
    pub fn new(names: Names) -> Builder {
        Builder {
            vars: Vars::default(),
            names,
            stmts: Vec::new(),
            items: TokenStream::new(),
            fixed_indices: Vec::new(),
        }
    }

    pub fn temporary(&mut self, stem: &str, ty: Ty, span: Span) -> VarId {
        let name = self.names.temporary(stem, span);
        self.vars.add(name, ty)
    }

    /// The variable that records whether an arm ran.
    pub fn flag(&mut self, span: Span) -> VarId {
        self.temporary("took", Ty::Discrete, span)
    }

    pub fn described(&mut self, words: &[String], ty: Ty, span: Span) -> VarId {
        let name = self.names.described(words, span);
        self.vars.add(name, ty)
    }

    pub fn name(&self, var: VarId) -> Ident {
        self.vars[var].name.clone()
    }

    /// A variable as an operand, with its own shadow or with none.
    pub fn variable_value(&self, var: VarId, tracked: bool) -> Value {
        let info = &self.vars[var];
        let hold = if !info.mutable && !info.ty.has_exclusive() {
            Hold::Frozen
        } else if info.ty.any(&|ty| matches!(ty, Ty::Unknown | Ty::Shared(_))) {
            Hold::Volatile
        } else {
            Hold::Owned
        };
        let shadow = if tracked && !info.ty.is_inert() {
            Shadow::At(Place::from(var))
        } else {
            Shadow::None
        };
        let writable = info.mutable || info.ty.has_exclusive();
        Value {
            shadow,
            hold,
            writable,
            var: Some(var),
            ..Value::plain(&info.name, info.ty.clone())
        }
    }

    pub fn fresh_value(&self, var: VarId, tracked: bool) -> Value {
        Value {
            fresh: true,
            ..self.variable_value(var, tracked)
        }
    }

    pub fn emit_plain(&mut self, code: TokenStream) {
        self.stmts.push(Stmt::plain(code));
    }

    /// Evaluates plain code now, into a temporary without a shadow.
    pub fn evaluate(&mut self, code: TokenStream, ty: Ty) -> Value {
        let var = self.described(&key_words(&code), ty, code.span());
        self.stmts.push(Stmt::define(var, code));
        self.fresh_value(var, false)
    }

    pub fn exit(&mut self, code: TokenStream, label: Lifetime) {
        self.stmts.push(Stmt::Plain(Plain {
            code,
            exits: vec![label],
            ..Plain::default()
        }));
    }

    pub fn emit_assignment(&mut self, left: &Value, code: TokenStream, temporary: Option<VarId>) {
        let assigns = if let Shadow::At(place) = &left.shadow {
            Some((place.clone(), left.code.clone()))
        } else {
            None
        };
        self.stmts.push(Stmt::Plain(Plain {
            code,
            assigns,
            temporary,
            ..Plain::default()
        }));
    }

    pub fn finish_body(&mut self) -> Block {
        Block {
            stmts: std::mem::take(&mut self.stmts),
            tail: quote!(),
        }
    }

    /// Notes that the code about to be written is the only use of `value`, if it is a temporary.
    pub fn use_up(&mut self, value: &Value) -> Option<VarId> {
        let var = value.var.filter(|_| value.fresh)?;
        self.vars[var].uses = Some(1);
        Some(var)
    }

    /// Notes that nothing uses `value`, if it is a temporary.
    pub fn discard(&mut self, value: &Value) {
        if let Some(var) = value.var.filter(|&var| {
            value.fresh && !value.is_active() && self.is_unmentioned_since_defined(var)
        }) {
            self.vars[var].uses = Some(0);
        }
    }

    /// Whether a temporary can still be renamed: no plain code has been written with its name.
    pub fn is_unmentioned_since_defined(&self, var: VarId) -> bool {
        let gives_it_a_shadow = |stmt: &Stmt| match stmt {
            Stmt::Declare(own, _) | Stmt::Link(own, _) => *own == var,
            Stmt::Flow(flow) => flow.to.root == var,
            _ => false,
        };
        self.stmts
            .iter()
            .rfind(|stmt| !gives_it_a_shadow(stmt))
            .is_some_and(|stmt| match stmt {
                Stmt::Plain(plain) => plain.result == Some(var),
                other => other.defines() == [var],
            })
    }

    /// Renames a temporary that `is_unmentioned_since_defined`.
    pub fn rename(&mut self, var: VarId, name: Ident) {
        for stmt in self
            .stmts
            .iter_mut()
            .rev()
            .take_while(|stmt| stmt.defines().is_empty())
        {
            if let Stmt::Declare(_, Some(ShadowType::OfValue(value)))
            | Stmt::Link(_, ShadowType::OfValue(value)) = stmt
            {
                *value = quote!(#name);
            }
        }
        self.vars[var].name = name;
    }

    pub fn as_index(&mut self, value: Value) -> Int {
        if let Ok(literal) = syn::parse2::<syn::LitInt>(value.code.clone())
            && let Ok(number) = literal.base10_parse()
        {
            return Int::Literal(number);
        }
        match value.var {
            Some(var) if !self.vars[var].mutable && !value.ty.has_exclusive() => Int::Var(var),
            _ => {
                let code = &value.code;
                self.evaluate(quote_spanned!(code.span()=> __rt::index(&#code)), Ty::Int);
                Int::Var(self.vars.newest())
            }
        }
    }

    /// An index that is the same throughout the call, and so is saved once.
    pub fn read_once(&mut self, code: TokenStream) -> Int {
        let text = code.to_token_stream().to_string();
        if let Some((_, var)) = self.fixed_indices.iter().find(|(known, _)| *known == text) {
            return Int::Var(*var);
        }
        let var = self.temporary("n", Ty::Int, Span::call_site());
        self.vars[var].source = Some(code);
        self.fixed_indices.push((text, var));
        Int::Var(var)
    }
}
