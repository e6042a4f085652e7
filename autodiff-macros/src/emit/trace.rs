//! The body that a trace runs: the usual one on its scalar path, with a report of each linear
//! statement before or after it.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Ident, ext::IdentExt};

use super::{Emitter, Side};
use crate::analyse::Path;
use crate::ir::{
    Arg, ArgValue, Block, Call, Callee, Flow, FlowKind, Function, Loop, Place, Scalar, ScalarOp,
    ShadowType, Step, Stmt, VarId,
};
use crate::known::is_float_method;
use crate::library_path::runtime;
use crate::words::identifiers;

/// What the reports need to know about a function as a whole.
#[derive(Default)]
pub struct Reports {
    /// A number for each statement, by its address.
    sites: HashMap<*const Stmt, u32>,
    /// The variables that still have a shadow, or are a locator that is still found.
    live: BTreeSet<VarId>,
    /// The statements that a linear one follows in their block, so that the backward sweep passes them.
    retraced: BTreeSet<*const Stmt>,
}

impl Reports {
    pub fn of(function: &Function) -> Reports {
        let mut reports = Reports::default();
        reports.live.extend(
            function
                .params
                .iter()
                .map(|param| param.var)
                .chain(function.environment),
        );
        reports.note_retraced(&function.body);
        function.body.walk(&mut |stmt| {
            reports.sites.insert(stmt, reports.sites.len() as u32);
            reports.live.extend(stmt.declares());
            reports.live.extend(if let Stmt::Locate(locate) = stmt {
                Some(locate.locator)
            } else {
                None
            });
            stmt.blocks()
                .into_iter()
                .for_each(|block| reports.note_retraced(block));
        });
        reports
    }

    fn note_retraced(&mut self, block: &Block) {
        let last = block.stmts.iter().rposition(Stmt::is_linear).unwrap_or(0);
        self.retraced
            .extend(block.stmts[..last].iter().map(std::ptr::from_ref));
    }
}

fn line(span: Span) -> u32 {
    span.start().line as u32
}

/// The runtime's description of a function. `variables` gives its last three fields.
pub fn description(name: &str, span: Span, variables: TokenStream) -> TokenStream {
    let (rt, file, line) = (runtime(), span.file(), line(span));
    quote!(&#rt::trace::hooks::Function { name: #name, file: #file, line: #line, #variables })
}

fn seen(value: &TokenStream) -> TokenStream {
    quote!((&__rt::Probe::of(&#value)).seen(&#value))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(__rt::None), |value| quote!(__rt::Some(#value)))
}

/// Whether borrowing it moves nothing.
fn can_look_at(code: &TokenStream) -> bool {
    fn is_place(expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => is_place(inner),
            _ => false,
        }
    }
    syn::parse2(code.clone()).is_ok_and(|expr| is_place(&expr))
}

fn symbol(operator: &Ident) -> String {
    let name = operator.to_string();
    let symbols = [
        ("Add", "+"),
        ("Sub", "-"),
        ("Neg", "-"),
        ("Mul", "*"),
        ("Div", "/"),
        ("Rem", "%"),
        ("Assign", ""),
    ];
    symbols
        .iter()
        .fold(name, |text, (word, symbol)| text.replace(word, symbol))
}

fn callee_name(callee: &Callee) -> String {
    let last = |path: &syn::Path| {
        path.segments
            .last()
            .map(|last| last.ident.unraw().to_string())
            .unwrap_or_default()
    };
    match callee {
        Callee::Function(path) => last(path),
        Callee::Associated(path) => last(&path.path),
        Callee::Method { name, .. } => name.unraw().to_string(),
        Callee::Operator(operator) => symbol(operator),
        Callee::Closure(name, _) => name.to_string(),
    }
}

impl Emitter<'_> {
    fn reports(&self) -> Option<&Reports> {
        if let Path::Traced = self.path {
            Some(&self.reports)
        } else {
            None
        }
    }

    /// What a traced body adds to the context of each call.
    pub(super) fn traced(&self) -> Option<TokenStream> {
        self.reports().map(|_| quote!(.traced()))
    }

    /// What begins and what ends the forward sweep.
    pub(super) fn report_frame(&self, name: Option<&Ident>) -> Option<(TokenStream, TokenStream)> {
        self.reports()?;
        let function = self.function;
        let mut own: BTreeSet<VarId> = function.params.iter().map(|param| param.var).collect();
        function
            .body
            .walk(&mut |stmt| own.extend(stmt.defines().into_iter().chain(stmt.declares())));
        let names = own.iter().filter_map(|&var| {
            let label = self.vars[var].label.as_ref()?;
            let (number, text, line) =
                (var.number(), label.unraw().to_string(), line(label.span()));
            Some(quote!((#number, #text, #line)))
        });
        let parameters = function.params.iter().map(|param| param.var.number());
        let captures = option(
            function
                .environment
                .map(|var| var.number().into_token_stream()),
        );
        let variables =
            quote!(parameters: &[#(#parameters),*], captures: #captures, names: &[#(#names),*]);
        let description = match (name, function.environment) {
            (Some(name), _) => description(&name.unraw().to_string(), name.span(), variables),
            (None, closure) => description("{closure}", self.vars[closure?].name.span(), variables),
        };
        let result = function.result.number();
        Some((
            quote!(let __scope = __trace::Scope::enter(#description);),
            quote!(__scope.leave(#result);),
        ))
    }

    /// Parts of a loop's header are the compiler's own, and stand at the attribute, above the function.
    pub(super) fn line_of_loop(&self, repeat: &Loop) -> u32 {
        let header = repeat
            .items
            .iter()
            .flat_map(|(_, items)| identifiers(items.clone()));
        header
            .chain([self.vars[repeat.counter].name.clone()])
            .map(|word| line(word.span()))
            .max()
            .unwrap_or(0)
    }

    /// What goes before a loop, and what begins its body.
    pub(super) fn report_loop(&self, repeat: &Loop) -> Option<(TokenStream, TokenStream)> {
        self.reports()?;
        let (scope, line) = (
            self.derived_name("scope", repeat.counter),
            self.line_of_loop(repeat),
        );
        Some((
            quote!(let #scope = __scope.repeat(#line);),
            quote!(let __scope = #scope;),
        ))
    }

    fn reported_place(&self, place: &Place) -> TokenStream {
        let index = |int| self.index(Side::Tangent, int, Span::call_site());
        let steps = place.path.iter().filter_map(|step| {
            Some(match step {
                Step::Variant(_) => return None,
                Step::Field(name) => quote!(__trace::Step::Field(#name)),
                Step::Index(at) => {
                    let at = index(at);
                    quote!(__trace::Step::Index(#at))
                }
                Step::Range(start, len) => {
                    let (start, len) = (index(start), index(len));
                    quote!(__trace::Step::Range(#start, #len))
                }
                Step::Located(locator) if self.reports.live.contains(locator) => {
                    let name = self.plain_name(*locator);
                    quote!(__trace::located(&#name))
                }
                Step::Located(_) => quote!(__trace::Step::Somewhere),
            })
        });
        let root = place.root.number();
        quote!((#root, &[#(#steps),*]))
    }

    fn argument_report(&self, shadow: Option<&Place>, seen: TokenStream) -> TokenStream {
        let place = option(shadow.map(|place| self.reported_place(place)));
        quote!(__trace::Argument(#place, #seen))
    }

    /// The shadows that a statement gives a value, whose adjoints the trace wants. The runtime knows
    /// each by the statement and the number beside it.
    fn wanted(&self, stmt: &Stmt) -> Vec<(usize, Place)> {
        let is_named = |var: VarId| self.vars[var].label.is_some();
        let is_retraced = self.reports.retraced.contains(&std::ptr::from_ref(stmt));
        match stmt {
            Stmt::Scalar(scalar) => vec![(0, scalar.result.into())],
            Stmt::Flow(flow) if is_named(flow.to.root) || flow.kind.accumulates() => {
                vec![(0, flow.to.clone())]
            }
            Stmt::Declare(var, _) if is_named(*var) && is_retraced => vec![(0, (*var).into())],
            Stmt::Call(call) => {
                let written = |(position, arg): (usize, &Arg)| {
                    Some((position + 1, arg.shadow.clone().filter(|_| arg.written)?))
                };
                [(0, call.result.into())]
                    .into_iter()
                    .chain(call.args.iter().enumerate().filter_map(written))
                    .collect()
            }
            // A variable that takes over a temporary is the only one to use its adjoint.
            Stmt::Plain(_) if is_retraced => self
                .aliases(stmt)
                .enumerate()
                .filter(|(_, (_, place))| {
                    !is_named(place.root) && place.reads().is_empty() && !self.is_lent(place.root)
                })
                .map(|(position, (_, place))| (position, place.clone()))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn site(&self, stmt: &Stmt, position: usize) -> TokenStream {
        let number = self.reports.sites[&std::ptr::from_ref(stmt)];
        quote!((#number, #position))
    }

    fn site_if_wanted(&self, stmt: &Stmt, position: usize) -> TokenStream {
        option(
            self.wanted(stmt)
                .iter()
                .any(|(at, _)| *at == position)
                .then(|| self.site(stmt, position)),
        )
    }

    fn aliases(&self, stmt: &Stmt) -> impl Iterator<Item = (VarId, &Place)> {
        let alias = |var: VarId| {
            let info = &self.vars[var];
            let place = info
                .alias
                .as_ref()
                .filter(|place| self.reports.live.contains(&place.root))?;
            (info.label.is_some() && !info.ty.has_exclusive()).then_some((var, place))
        };
        stmt.defines().into_iter().filter_map(alias)
    }

    /// The forward `code` of the statement at `position`, with its reports.
    pub(super) fn reported(
        &self,
        stmts: &[Stmt],
        position: usize,
        code: TokenStream,
    ) -> TokenStream {
        if self.reports().is_none() {
            return code;
        }
        let stmt = &stmts[position];
        let follows_assignment =
            matches!(stmts[..position].last(), Some(Stmt::Plain(plain)) if plain.assigns.is_some());
        let report = match stmt {
            Stmt::Call(call) => return self.report_call(stmt, call, code),
            Stmt::Scalar(scalar) => self.report_scalar(stmt, scalar),
            Stmt::Flow(flow) => self.report_flow(stmt, flow, assigned(&stmts[..position], flow)),
            Stmt::Declare(var, ty) => {
                let (site, number) = (self.site_if_wanted(stmt, 0), var.number());
                let seen = if let Some(ShadowType::OfValue(value)) = ty {
                    seen(value)
                } else {
                    quote!(__trace::unseen())
                };
                quote!(__scope.declare(#site, #number, #seen);)
            }
            // The link of an assignment is followed by its flow, which looks for itself.
            Stmt::Link(var, ShadowType::OfValue(value)) if !follows_assignment => {
                self.refresh(&(*var).into(), value)
            }
            // Adding a constant has no flow.
            Stmt::Plain(plain) if let Some((place, left)) = &plain.assigns => {
                let next = stmts[position + 1..]
                    .iter()
                    .find(|next| !matches!(next, Stmt::Link(..)));
                let has_flow = matches!(next, Some(Stmt::Flow(flow)) if flow.to == *place);
                if has_flow || !self.reports.live.contains(&place.root) {
                    quote!()
                } else {
                    self.refresh(place, left)
                }
            }
            Stmt::Plain(_) => self
                .aliases(stmt)
                .enumerate()
                .map(|(position, (var, place))| {
                    let (site, number) = (self.site_if_wanted(stmt, position), var.number());
                    let (place, seen) = (self.reported_place(place), seen(&self.plain_name(var)));
                    quote!(__scope.alias(#site, #number, #place, #seen);)
                })
                .collect(),
            _ => quote!(),
        };
        quote!(#code #report)
    }

    fn refresh(&self, place: &Place, value: &TokenStream) -> TokenStream {
        let (place, seen) = (self.reported_place(place), seen(value));
        quote!(__scope.refresh(#place, #seen);)
    }

    fn report_flow(&self, stmt: &Stmt, flow: &Flow, left: Option<&TokenStream>) -> TokenStream {
        let (site, line, to) = (
            self.site_if_wanted(stmt, 0),
            line(flow.span),
            self.reported_place(&flow.to),
        );
        let from = option(flow.from.as_ref().map(|from| self.reported_place(from)));
        let operation = option(match flow.kind {
            FlowKind::Add => Some(quote!(("+", #line))),
            FlowKind::Subtract => Some(quote!(("-", #line))),
            _ => None,
        });
        let (empties, assigned) = (flow.kind == FlowKind::Move, option(left.map(seen)));
        quote! {
            __scope.flow(#site, __trace::Transfer {
                to: #to, from: #from, operation: #operation, empties_source: #empties, assigned: #assigned
            });
        }
    }

    fn report_scalar(&self, stmt: &Stmt, scalar: &Scalar) -> TokenStream {
        let name = match &scalar.rule {
            ScalarOp::Add => "+".into(),
            ScalarOp::Subtract | ScalarOp::Negate => "-".into(),
            ScalarOp::Multiply => "*".into(),
            ScalarOp::Table(rule) if rule == "div" => "/".into(),
            ScalarOp::Table(rule) if rule == "rem" => "%".into(),
            ScalarOp::Table(rule) => rule.to_string(),
        };
        let operands = scalar.operands.iter().map(|operand| {
            let (code, cast) = (&operand.code, (!operand.is_float).then(|| quote!(as f64)));
            self.argument_report(
                operand.shadow.as_ref(),
                quote!(__trace::float((#code) #cast)),
            )
        });
        let (site, line) = (self.site(stmt, 0), line(scalar.span));
        let (number, result) = (scalar.result.number(), self.plain_name(scalar.result));
        quote!(__scope.scalar(#site, (#name, #line), &[#(#operands),*], #number, __trace::float(#result));)
    }

    fn report_call(&self, stmt: &Stmt, call: &Call, code: TokenStream) -> TokenStream {
        // Another callee may yet settle the type of an argument, which looking at it must not forestall.
        let has_known_types = match &call.callee {
            Callee::Method { name, .. } => is_float_method(name),
            other => matches!(other, Callee::Operator(_)),
        };
        let look = |arg: &Arg| match &arg.value {
            ArgValue::Plain(code)
                if has_known_types && syn::parse2::<syn::LitInt>(code.clone()).is_ok() =>
            {
                quote!(__trace::float(#code as f64))
            }
            ArgValue::Plain(code) if has_known_types && can_look_at(code) => {
                let borrow = if arg.written && matches!(call.callee, Callee::Operator(_)) {
                    quote!(*(#code))
                } else {
                    quote!((#code))
                };
                seen(&borrow)
            }
            _ => quote!(__trace::unseen()),
        };
        let is_negation = matches!(&call.callee, Callee::Operator(operator) if operator == "Neg");
        let args = if is_negation {
            &call.args[..1]
        } else {
            &call.args[..]
        };
        let arguments = args
            .iter()
            .map(|arg| self.argument_report(arg.shadow.as_ref(), look(arg)));
        let captures = option(if let Callee::Closure(_, place) = &call.callee {
            Some(self.reported_place(place))
        } else {
            None
        });
        let assigned = match &call.callee {
            Callee::Operator(operator) if operator.to_string().ends_with("Assign") => {
                look(&call.args[0])
            }
            _ => quote!(__trace::unseen()),
        };
        let (name, line, site, number) = (
            callee_name(&call.callee),
            line(call.span),
            self.site(stmt, 0),
            call.result.number(),
        );
        let result = seen(&self.plain_name(call.result));
        quote! {
            __scope.call((#name, #line), &[#(#arguments),*], #captures);
            #code
            __scope.returned(#site, #number, #result, #assigned);
        }
    }

    pub(super) fn report_ports(&self, call: &Call, pullback: &Ident) -> Option<TokenStream> {
        self.reports()?;
        let bit = |(position, arg): (usize, &Arg)| {
            u32::from(matches!(arg.value, ArgValue::Callable { .. })) << position
        };
        let closures: u32 = call.args.iter().enumerate().map(bit).sum();
        Some(quote!(__scope.ports(&#pullback, #closures);))
    }

    /// The backward `code` of a statement, with its reports.
    pub(super) fn reported_adjoint(&self, stmt: &Stmt, code: TokenStream) -> TokenStream {
        if self.reports().is_none() {
            return code;
        }
        let borrow = |place: &Place| self.borrow(Side::Adjoint, place, Span::call_site());
        let before = self.wanted(stmt).into_iter().map(|(position, place)| {
            let (site, adjoint) = (self.site(stmt, position), borrow(&place));
            quote!(__scope.adjoint(#site, #adjoint);)
        });
        let operands: Vec<Option<&Place>> = match stmt {
            Stmt::Scalar(scalar) => scalar
                .operands
                .iter()
                .map(|operand| operand.shadow.as_ref())
                .collect(),
            Stmt::Call(call) => call.args.iter().map(|arg| arg.shadow.as_ref()).collect(),
            _ => Vec::new(),
        };
        let after = operands
            .into_iter()
            .enumerate()
            .filter_map(|(position, place)| {
                let adjoint = borrow(place?);
                Some(quote!(__scope.pulled(#position, #adjoint);))
            });
        quote!(#(#before)* #code #(#after)*)
    }
}

/// The left side of the assignment that `flow` belongs to, which ends `earlier`.
fn assigned<'a>(earlier: &'a [Stmt], flow: &Flow) -> Option<&'a TokenStream> {
    match earlier
        .iter()
        .rfind(|stmt| !matches!(stmt, Stmt::Link(..)))?
    {
        Stmt::Plain(plain) => plain
            .assigns
            .as_ref()
            .filter(|(place, _)| *place == flow.to)
            .map(|(_, left)| left),
        _ => None,
    }
}
