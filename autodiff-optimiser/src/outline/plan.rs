//! Finds a run of statements that the evaluator takes as a function of its own, a *nest*.
//!
//! A nest gets the function's parameters and the constants that earlier statements made. What else it needs
//! of those statements, it computes again.

use std::collections::BTreeSet;
use std::ops::Range;

use quote::ToTokens;
use syn::{ReturnType, Stmt, Type};

use super::body::{Body, Facts, Statement, Variable};
use super::guess;
use crate::compile::{self, Trial};
use crate::ir::Scalar;
use crate::source::words;

/// How many nests are evaluated for one function.
const MAX_TRIALS: usize = 24;

pub struct Nest<'b> {
    pub run: Range<usize>,
    /// The one variable that later statements use. `None` if it ends the function.
    pub result: Option<&'b Variable<'b>>,
    pub float: &'static str,
    pub inputs: Vec<Input<'b>>,
    /// The earlier statements that it runs again.
    pub repeated: BTreeSet<usize>,
}

#[derive(Clone)]
pub struct Input<'b> {
    pub variable: &'b Variable<'b>,
    pub ty: String,
    pub way: Way,
    pub is_varied: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Copied,
    Borrowed,
    /// Borrowed, if its type is the one that was guessed.
    Guessed,
}

pub fn find<'b>(body: &'b Body<'b>) -> Option<Nest<'b>> {
    let is_hot = |own: &Statement| own.is_varied && own.facts.has_loop;
    let hot = (0..body.statements.len()).filter(|&at| is_hot(&body.statements[at]));
    let enough = body.statements.iter().rposition(Statement::may_be_costly)? + 1;
    // The shortest run that has all the costly statements is best. One before the loop may have to come along.
    let runs = hot.flat_map(|hot| {
        let ends = (enough..=body.statements.len()).chain((hot + 1..enough).rev());
        (0..=hot)
            .rev()
            .flat_map(move |start| ends.clone().map(move |end| start..end))
    });
    let mut tried = BTreeSet::new();
    runs.filter(|run| tried.insert((run.start, run.end)))
        .filter_map(|run| candidates(body, run))
        .flatten()
        .take(MAX_TRIALS)
        .find(|nest| nest.is_worth_it(body))
}

fn float_of(body: &Body) -> &'static str {
    let named = words(body.function.sig.to_token_stream());
    let has = |float| named.iter().any(|own| own == float);
    if has("f32") && !has("f64") {
        "f32"
    } else {
        "f64"
    }
}

fn text(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string()
}

/// One for each choice of the guessed types, the likeliest first.
fn candidates<'b>(body: &'b Body<'b>, run: Range<usize>) -> Option<Vec<Nest<'b>>> {
    let mut nest = Nest {
        result: result_of(body, &run)?,
        run,
        float: float_of(body),
        inputs: Vec::new(),
        repeated: BTreeSet::new(),
    };
    let guesses = nest.supply(body)?;
    nest.inputs.iter().any(|own| own.is_varied).then_some(())?;
    let mut choices = Vec::from_iter(0..1usize << guesses.len().min(4));
    choices.sort_by_key(|choice| choice.count_ones());
    let with = |choice: usize| {
        let mut inputs = nest.inputs.clone();
        for (bit, (at, types)) in guesses.iter().enumerate() {
            inputs[*at].ty = types.get(choice >> bit & 1)?.clone();
        }
        Some(Nest {
            inputs,
            run: nest.run.clone(),
            repeated: nest.repeated.clone(),
            ..nest
        })
    };
    Some(choices.into_iter().filter_map(with).collect())
}

/// `None` if more than one number would come out of the run.
fn result_of<'b>(body: &'b Body<'b>, run: &Range<usize>) -> Option<Option<&'b Variable<'b>>> {
    let (own, later) = (&body.statements[run.clone()], &body.statements[run.end..]);
    if later.is_empty() {
        let ReturnType::Type(_, ty) = &body.function.sig.output else {
            return None;
        };
        return (text(ty) == float_of(body)).then_some(None);
    }
    let mention = |all: &[Statement], name| all.iter().any(|own| own.facts.mentions.contains(name));
    let comes_out = |variable: &&'b Variable<'b>| {
        let may_be_set = variable.statement >= Some(run.start)
            || variable.is_mutable && mention(own, &variable.name);
        may_be_set && body.is_visible(variable, run.end) && mention(later, &variable.name)
    };
    // A later statement may decide its type.
    let is_mixed = ["f32", "f64"]
        .iter()
        .all(|float| text(body.function).contains(float));
    match Vec::from_iter(body.variables.iter().filter(comes_out))[..] {
        [only]
            if !own.iter().any(|own| own.facts.may_return) && (only.ty.is_some() || !is_mixed) =>
        {
            Some(Some(only))
        }
        _ => None,
    }
}

impl<'b> Nest<'b> {
    /// Decides how each variable reaches the run. Returns each input whose type is guessed, with the guesses.
    fn supply(&mut self, body: &'b Body<'b>) -> Option<Vec<(usize, Vec<String>)>> {
        let run = &body.statements[self.run.clone()];
        let mut guesses = Vec::new();
        for variable in self.needed(body) {
            if variable
                .statement
                .is_some_and(|at| self.repeated.contains(&at))
                || self.repeat(body, variable)
            {
                continue;
            }
            let name = &variable.name;
            let is_used = run.iter().any(|own| own.facts.uses.contains(name))
                && !run.iter().any(|own| own.facts.binds.contains(name));
            match self.input(body, variable, is_used) {
                Some(input) => {
                    if input.way == Way::Guessed {
                        let types = guess::types(body, variable, run, self.float);
                        guesses.push((self.inputs.len(), types));
                    }
                    self.inputs.push(input);
                }
                None if is_used && body.is_visible(variable, self.run.start) => return None,
                None => {}
            }
        }
        Some(guesses)
    }

    /// The earlier variables that the run mentions, those that their statements do, and so on.
    fn needed(&self, body: &'b Body<'b>) -> Vec<&'b Variable<'b>> {
        let mut needed: Vec<&Variable> = Vec::new();
        let mut mentions: BTreeSet<&String> = body.statements[self.run.clone()]
            .iter()
            .flat_map(|own| &own.facts.mentions)
            .collect();
        let earlier = body.variables.iter().rev();
        for variable in earlier.filter(|own| own.statement < Some(self.run.start)) {
            if mentions.contains(&variable.name) {
                needed.push(variable);
                if let Some(at) = variable.statement {
                    mentions.extend(&body.statements[at].facts.mentions);
                }
            }
        }
        needed.reverse();
        needed
    }

    /// Has the nest run the variable's statement again, if that surely gives the same.
    fn repeat(&mut self, body: &'b Body<'b>, variable: &Variable) -> bool {
        let Some(at) = variable.statement else {
            return false;
        };
        let statement = &body.statements[at];
        let mut declared = body
            .variables
            .iter()
            .filter(|own| own.statement == Some(at));
        let is_mentioned = |own: &Variable, users: Range<usize>| {
            let mut users = body.statements[users].iter();
            users.any(|user| user.facts.mentions.contains(&own.name))
        };
        let is_result = |own: &Variable| self.result.is_some_and(|it| std::ptr::eq(it, own));
        let is_shared = declared.any(|own| {
            is_mentioned(own, at + 1..self.run.start)
                || !is_result(own) && is_mentioned(own, self.run.end..body.statements.len())
        });
        let may_differ = statement.facts.has_open_type && variable.ty.is_none()
            || words(statement.code.to_token_stream()).contains(&"mut".to_owned());
        let has_value = matches!(statement.code, Stmt::Local(own) if own.init.is_some());
        if statement.facts.may_return || is_shared && may_differ || !has_value {
            return false;
        }
        let can_repeat = statement.is_varied || self.loops_of(body, at).is_some();
        self.repeated.extend(can_repeat.then_some(at));
        can_repeat
    }

    /// Whether an earlier statement has a loop. `None` unless it can be evaluated without guesses.
    pub fn loops_of(&self, body: &'b Body<'b>, at: usize) -> Option<bool> {
        let is_sure = |own: &&Input| own.way != Way::Guessed && !own.variable.is_mutable;
        let earlier = self.repeated.iter().copied().filter(|&own| own < at);
        let alone = Nest {
            run: at + 1..at + 1,
            result: None,
            float: self.float,
            inputs: self.inputs.iter().filter(is_sure).cloned().collect(),
            repeated: earlier.chain([at]).collect(),
        };
        let trial = alone.evaluated(body, &format!("0{}", self.float))?;
        Some(trial.has_loops)
    }

    fn input(&self, body: &Body, variable: &'b Variable<'b>, is_used: bool) -> Option<Input<'b>> {
        let is_varied = match variable.is_mutable {
            true => variable.varied_from.is_some_and(|at| at <= self.run.start),
            false => variable.is_born_varied,
        };
        let ty = variable.ty.filter(|ty| body.can_name(ty));
        let is_scalar = |word: &String| Scalar::named(word).is_some();
        let is_copy = |ty: &Type| matches!(ty, Type::Reference(_)) || is_scalar(&text(ty));
        let is_of_floats = |ty: &Type| {
            let words = words(ty.to_token_stream());
            words.iter().all(|own| own == "Vec" || own == self.float) && !text(ty).contains('(')
        };
        let run = &body.statements[self.run.clone()];
        let in_run = |names: fn(&Facts) -> &BTreeSet<String>| {
            run.iter()
                .any(|own| names(&own.facts).contains(&variable.name))
        };
        // It may have been moved and is given a new value, or only a part of it is there.
        let may_be_incomplete = (in_run(|own| &own.assigns) || !in_run(|own| &own.uses_whole))
            && !self.has_kept_its_value(body, variable);
        let is_plain_data = |ty: &Type| {
            is_copy(ty)
                || words(ty.to_token_stream())
                    .iter()
                    .all(|own| own == "Vec" || is_scalar(own))
        };
        let is_parameter = variable.statement.is_none();
        let way = match ty {
            _ if !body.is_visible(variable, self.run.start) => return None,
            Some(ty) if is_parameter && is_copy(ty) && !variable.is_mutable => Way::Copied,
            // Only a use shows that it has a value to borrow.
            _ if !is_used || may_be_incomplete => return None,
            // The nest would not drop it.
            Some(ty) if in_run(|own| &own.moves) && !is_plain_data(ty) => return None,
            Some(ty) if is_parameter || !is_varied || is_of_floats(ty) => Way::Borrowed,
            None if !is_varied && !is_parameter => Way::Guessed,
            _ => return None,
        };
        // A constant parameter may be of a type that has no gradient.
        (!is_parameter || is_varied == variable.is_born_varied).then(|| Input {
            variable,
            ty: ty.map(text).unwrap_or_default(),
            way,
            is_varied,
        })
    }

    /// Whether it was given one, and nothing before the run can have moved that.
    fn has_kept_its_value(&self, body: &Body, variable: &Variable) -> bool {
        let is_given =
            |at: usize| matches!(body.statements[at].code, Stmt::Local(own) if own.init.is_some());
        let between = &body.statements[variable.statement.map_or(0, |at| at + 1)..self.run.start];
        variable.statement.is_none_or(is_given)
            && !between
                .iter()
                .any(|own| own.facts.mentions.contains(&variable.name))
    }

    /// A constant result must stay one, for plain functions to take it.
    fn is_worth_it(&self, body: &Body) -> bool {
        self.evaluated(body, self.result.map_or("", |own| &own.name))
            .is_some_and(|trial| trial.has_loops && trial.is_varied)
    }

    /// `None` unless the evaluator takes it with this last expression.
    fn evaluated(&self, body: &Body, last: &str) -> Option<Trial> {
        let differentiated = Vec::from_iter(self.inputs.iter().map(|own| own.is_varied));
        let code = self.code(body, last);
        if words(code.parse().ok()?)
            .iter()
            .any(|own| body.is_generic(own))
        {
            return None;
        }
        compile::trial(
            &body.function.sig.ident,
            Some(&code),
            &differentiated,
            &body.effort,
        )
        .ok()
    }

    pub fn parameters(&self) -> String {
        let parameter = |input: &Input| match input.way {
            Way::Copied => format!("{}: {},", input.parameter(), input.ty),
            _ => format!("{}: &{},", input.parameter(), input.ty),
        };
        self.inputs.iter().map(parameter).collect()
    }

    /// The function that the evaluator reads. rustc never does, so it need not pass the borrow checker.
    pub fn code(&self, body: &Body, last: &str) -> String {
        let binding = |variable: &Variable, is_at_the_run: bool| {
            let (name, is_it) = (&variable.name, |own: &&Input| {
                std::ptr::eq(own.variable, variable)
            });
            match self.inputs.iter().find(is_it) {
                Some(input) if variable.is_mutable == is_at_the_run => {
                    let parameter = input.parameter();
                    match (input.way, variable.is_mutable) {
                        (Way::Copied, _) => format!("let {name} = {parameter};"),
                        (_, false) => format!("let {name} = *{parameter};"),
                        (_, true) if input.ty.starts_with('&') => {
                            format!("let mut {name} = {parameter}.clone();")
                        }
                        // This declines a `Clone` of the user's, which the function never calls.
                        (_, true) => format!("let mut {name} = __clone({parameter});"),
                    }
                }
                _ if is_at_the_run => String::new(),
                // The name must not come to mean an item.
                _ => format!("let {name} = __absent();"),
            }
        };
        let declared = |at| body.variables.iter().filter(move |own| own.statement == at);
        let mut code: String = body.items.iter().map(text).collect();
        for at in [None].into_iter().chain((0..self.run.start).map(Some)) {
            match at.filter(|at| self.repeated.contains(at)) {
                Some(at) => code += &text(body.statements[at].code),
                None => code.extend(declared(at).map(|own| binding(own, false))),
            }
        }
        code.extend(self.inputs.iter().map(|own| binding(own.variable, true)));
        let run = body.statements[self.run.clone()].iter();
        code.extend(run.map(|own| text(own.code) + " "));
        format!(
            "fn nest({}) -> {} {{ {code} {last} }}",
            self.parameters(),
            self.float
        )
    }
}

impl Input<'_> {
    pub fn parameter(&self) -> String {
        format!("__given_{}", self.variable.name.trim_start_matches("r#"))
    }
}
