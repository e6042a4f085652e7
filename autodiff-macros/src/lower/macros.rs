//! Macro calls. Those of std are understood; any other must not see a differentiated value.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{
    Expr, Ident, Macro, Pat, Result, Token, parse_quote_spanned, punctuated::Punctuated,
    spanned::Spanned,
};

use super::syntax::variable_name;
use super::{Lower, Value, refuse};
use crate::ir::{Plain, Stmt};
use crate::words::among;

const FORMATTING: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne panic unreachable \
    todo unimplemented print println eprint eprintln format format_args write writeln trace debug info warn error";

pub fn name(call: &Macro) -> String {
    call.path
        .segments
        .last()
        .map(|segment| segment.ident.to_string())
        .unwrap_or_default()
}

pub fn is_standard(call: &Macro) -> bool {
    among(&name(call), FORMATTING) || among(&name(call), "vec matches dbg cfg")
}

/// The key under which a local macro is in scope: macros do not share a namespace with variables.
pub fn binding_name(name: &Ident) -> Ident {
    format_ident!("__macro_{}", name, span = name.span())
}

/// The contents of `vec![..]`, as the array expression that they would be.
pub fn vec_contents(call: &Macro) -> Option<Expr> {
    let contents = &call.tokens;
    (name(call) == "vec").then(|| syn::parse2(quote_spanned!(call.span()=> [#contents])).ok())?
}

/// What a standard macro is given, as expressions.
pub fn arguments(call: &Macro) -> Option<Vec<Expr>> {
    match name(call).as_str() {
        "vec" => Some(vec![vec_contents(call)?]),
        "matches" => Some(vec![as_match.parse2(call.tokens.clone()).ok()?]),
        "cfg" => Some(Vec::new()),
        _ if is_standard(call) || super::template::is_intrinsic(call) => Some(
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                .ok()?
                .into_iter()
                .collect(),
        ),
        _ => None,
    }
}

/// Its arguments, and the variables that its format string names.
pub fn operands(call: &Macro) -> Vec<Expr> {
    let mut operands = arguments(call).unwrap_or_default();
    for token in call.tokens.clone() {
        if let TokenTree::Literal(text) = token {
            let names = captured_names(&text).into_iter();
            operands.extend(names.map(|name| -> Expr { syn::parse_quote!(#name) }));
        }
    }
    operands
}

fn as_match(input: ParseStream) -> Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard: Option<Expr> = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse())
        .transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter();
    Ok(
        parse_quote_spanned!(value.span()=> match (#value) { #pattern #(if #guard)* => true, _ => false }),
    )
}

/// The inverse of [`arguments`].
pub fn with_arguments(call: &Macro, arguments: Vec<Expr>) -> TokenStream {
    match (name(call).as_str(), &arguments[..]) {
        ("vec", [Expr::Array(array)]) => array.elems.to_token_stream(),
        ("vec", [Expr::Repeat(syn::ExprRepeat { expr, len, .. })]) => quote!(#expr; #len),
        ("matches", [Expr::Match(choice)]) => {
            let (value, pattern) = (&choice.expr, &choice.arms[0].pat);
            quote!(#value, #pattern)
        }
        ("cfg", _) => call.tokens.clone(),
        _ => quote!(#(#arguments),*),
    }
}

/// The variables that a format string names, as in `{x:>width$}`.
pub fn captured_names(literal: &Literal) -> Vec<Ident> {
    let Ok(text) = syn::parse2::<syn::LitStr>(literal.to_token_stream()) else {
        return Vec::new();
    };
    let text = text.value().replace("{{", "");
    let mut names = Vec::new();
    for field in text
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
    {
        let (argument, format) = field.split_once(':').unwrap_or((field, ""));
        let counts = format.rsplit('$').skip(1).filter_map(|before| {
            before
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        });
        names.extend(
            [argument.trim()]
                .into_iter()
                .chain(counts)
                .filter(|name| syn::parse_str::<Ident>(name).is_ok()),
        );
    }
    names
        .into_iter()
        .map(|name| Ident::new(name, literal.span()))
        .collect()
}

/// Named arguments that keep a format string's captures right after their variables are renamed.
pub fn captured_arguments(
    call: &Macro,
    renamed: impl Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let is_named = |name: &Ident| {
        let names = |argument: &Expr| match argument {
            Expr::Assign(named) => variable_name(&named.left) == Some(name),
            _ => false,
        };
        arguments(call).iter().flatten().any(names)
    };
    let mut names: Vec<Ident> = Vec::new();
    for token in call
        .tokens
        .clone()
        .into_iter()
        .filter(|_| name(call) != "vec")
    {
        if let TokenTree::Literal(text) = token {
            names.extend(captured_names(&text));
        }
    }
    names.sort();
    names.dedup();
    let argument = |name: &Ident| {
        let code = renamed(name).filter(|code| *name != code.to_string() && !is_named(name))?;
        Some(quote!(, #name = #code))
    };
    names.iter().filter_map(argument).collect()
}

impl Lower<'_> {
    fn is_local_macro(&self, call: &Macro) -> bool {
        let name = call.path.get_ident();
        name.is_some_and(|name| self.scope.get(&binding_name(name)).is_some())
    }

    pub(super) fn is_format(&self, call: &Macro) -> bool {
        name(call) == "format" && !self.is_local_macro(call)
    }

    /// A macro call that mentions a differentiated value.
    pub(super) fn macro_call(&mut self, expr: &Expr, call: &Macro) -> Result<Value> {
        if super::template::is_intrinsic(call) {
            return self.intrinsic(call);
        }
        let is_local = self.is_local_macro(call);
        if !is_local && let Some(value) = self.array_macro(expr, call)? {
            return Ok(value);
        }
        let Some(mut arguments) = arguments(call).filter(|_| !is_local) else {
            let way_out = "write its code in place, make it a #[differentiate] function, or give it `detach(..)` of the value";
            return Err(refuse(call, "into this macro", way_out));
        };
        match (name(call).as_str(), &arguments[..]) {
            ("vec", [contents]) => self.sequence_literal(contents, Some(&call.path)),
            ("dbg", [shown]) => {
                let (value, path) = (self.expr(shown)?, &call.path);
                let value = self.keep(value);
                let code = &value.code;
                self.emit_plain(quote!(#path!(&#code);));
                Ok(value)
            }
            _ if self.only_observes(expr) => Ok(self.observed(expr)),
            ("matches", [choice]) => self.expr(choice),
            (name, _) if name.starts_with("debug_") => Err(refuse(
                call,
                "that changes inside a debug assertion",
                "make the change in a statement of its own",
            )),
            _ => {
                self.note_formatting(expr);
                for argument in arguments
                    .iter_mut()
                    .filter(|argument| !matches!(argument, Expr::Lit(_)))
                {
                    *argument = Expr::Verbatim(self.discard_derivative(argument)?.code);
                }
                let call = Macro {
                    tokens: with_arguments(call, arguments),
                    ..call.clone()
                };
                Ok(self.plain(&parse_quote_spanned!(call.span()=> #call)))
            }
        }
    }

    /// A statement that no differentiated value reaches.
    pub(super) fn plain_statement(&mut self, expr: &Expr) {
        let copied = self.verbatim(expr);
        let code = copied.code;
        // Inside a labelled block, a `break` or `continue` hidden in a macro does not compile.
        let hides_jumps = super::effects::Uses::of(expr).has_macro;
        let code = if hides_jumps {
            quote!('no_hidden_jump: { #code; })
        } else {
            quote!(#code;)
        };
        self.stmts.push(Stmt::Plain(Plain {
            code,
            exits: copied.exits,
            ..Plain::default()
        }));
    }
}
