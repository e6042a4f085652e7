//! The pipeline for one function.

use syn::Ident;

use crate::assumptions::Assumptions;
use crate::ir::{Program, Stmt, walk};
use crate::source::{Module, SURVEY};
use crate::tidy::{self, Branches};
use crate::{emit, evaluate, lanes, reverse, tangent};

pub struct Job<'j> {
    /// Where it is written tells which function it is.
    pub name: &'j Ident,
    /// For each parameter.
    pub differentiated: &'j [bool],
    pub wanted: Vec<Derivative>,
    /// What the user's crate calls `differentiate`.
    pub library_name: String,
}

#[derive(Clone, Copy)]
pub enum Derivative {
    Gradient,
    /// Of the Hessian and a vector.
    Product,
    /// It goes to a gradient buffer that follows the parameters'.
    Tangent,
}

pub struct Body {
    pub code: String,
    pub has_loops: bool,
}

/// A body for each derivative that is wanted, or else why there is no fast path.
pub fn compile(job: &Job) -> Result<(Vec<Body>, Assumptions), String> {
    let survey = SURVEY.as_ref().ok_or("its crate's root cannot be read")?;
    let module = Module::around(job.name, survey)?;
    let (mut program, assumptions) = evaluate::evaluate(&module, survey, job)?;
    program.run("evaluate", |_| ());
    tidy::normalise(&mut program);
    if !tidy::threads_share_only_sums(&program) {
        return Err("the items of its parallel sum change an array from outside it".to_owned());
    }

    program.run("lanes", lanes::vectorise);
    tidy::clean(&mut program, Branches::Keep);

    let mut gradient = program.clone();
    gradient.run("reverse", reverse::add_backward_sweep);
    tidy::clean(&mut gradient, Branches::Keep);
    gradient.run("scatter", |program| {
        reverse::merge_scatters(&mut program.tables, &mut program.body)
    });
    tidy::clean(&mut gradient, Branches::Keep);

    let body = |derivative: &Derivative| match derivative {
        Derivative::Gradient => finish(&gradient),
        Derivative::Product => finish(&pushed_forward(gradient.clone())),
        Derivative::Tangent => finish(&pushed_forward(tangent::with_result_in_buffer(
            &program,
            job.differentiated.len(),
        ))),
    };
    Ok((job.wanted.iter().map(body).collect(), assumptions))
}

fn pushed_forward(mut program: Program) -> Program {
    program.run("tangent", tangent::push_forward);
    tidy::clean(&mut program, Branches::Keep);
    program
}

fn finish(program: &Program) -> Body {
    program.assert_valid("the last pass");
    let mut has_loops = false;
    walk(&program.body, &mut |stmt| {
        has_loops |= matches!(stmt, Stmt::Loop(_))
    });
    Body {
        code: emit::body(program, has_loops),
        has_loops,
    }
}
