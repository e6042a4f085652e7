//! The pipeline for one function.

use std::cell::LazyCell;

use syn::Ident;

use crate::assumptions::Assumptions;
use crate::ir::{Products, Program, Stmt, walk};
use crate::tidy::{self, Branches};
use crate::{emit, evaluate, lanes, reverse, source, tangent, work};

/// How many columns of a Jacobian one run gives. The runtime has the same number.
const COLUMNS: usize = 8;

pub struct Job<'j> {
    /// Where it is written tells which function it is.
    pub name: &'j Ident,
    /// For each parameter.
    pub differentiated: &'j [bool],
    pub wanted: &'j [Wanted],
}

/// A function to write.
pub struct Wanted {
    pub derivative: Derivative,
    /// Their names tell which outputs it has.
    pub parameters: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Derivative {
    /// If the result is a sequence, of its sum with the weights that follow the parameters.
    Gradient,
    /// Of the Hessian and a vector.
    Product,
    /// That of a number goes to a gradient buffer that follows the parameters'.
    Tangent,
    /// Several tangents, along axes.
    Columns,
    /// None, but a lower bound on the function's work.
    Work,
}

pub struct Compiled {
    /// One for each function that is wanted.
    pub bodies: Vec<Body>,
    pub assumptions: Assumptions,
    /// Without any, the siblings are as fast by themselves.
    pub has_loops: bool,
}

pub struct Body {
    pub code: String,
    /// Whether it is to be compiled for each instruction set.
    pub is_dispatched: bool,
}

/// The error says why there is no fast path.
pub fn compile(job: &Job) -> Result<Compiled, String> {
    let evaluate = |source, function| evaluate::evaluate(source, function, job);
    let (mut program, assumptions) = source::with_function(job.name, evaluate)?;
    program.run("evaluate", |_| ());
    tidy::normalise(&mut program);
    if !tidy::threads_share_only_sums(&program) {
        return Err("the items of its parallel sum change an array from outside it".to_owned());
    }

    // What follows the parameters belongs to the result.
    let last = job.differentiated.len();
    let (weighted, function) = split(program, last);
    let wide = LazyCell::new(|| vectorised(function.clone()));
    let gradient = LazyCell::new(|| gradient(weighted.map_or_else(|| wide.clone(), vectorised)));
    let body = |wanted: &Wanted| {
        let program = match wanted.derivative {
            Derivative::Gradient => gradient.clone(),
            Derivative::Product => pushed_forward(gradient.clone(), wanted),
            Derivative::Tangent => {
                let mut program = quick(&wide);
                if wanted.parameters.contains(&format!("__gradient{last}")) {
                    tangent::add_result_to_buffer(&mut program, last);
                }
                pushed_forward(program, wanted)
            }
            Derivative::Columns => pushed_forward(quick(&function), wanted),
            Derivative::Work => {
                let mut program = function.clone();
                program.run("work", |program| work::count_instead(program, last));
                tidy::clean(&mut program, Branches::Keep);
                program
            }
        };
        finish(program, wanted)
    };
    Ok(Compiled {
        bodies: job.wanted.iter().map(body).collect(),
        assumptions,
        has_loops: work::has_loops(&function),
    })
}

/// A result that is a sequence is evaluated both as a weighted sum and as an output. Returns a program
/// with only the first, if there is one, and the function without it.
fn split(mut function: Program, last: usize) -> (Option<Program>, Program) {
    if !function
        .outputs
        .iter()
        .any(|output| output.position == last)
    {
        return (None, function);
    }
    let mut weighted = function.clone();
    weighted.outputs.clear();
    tidy::clean(&mut weighted, Branches::Keep);
    function.result = function.tables.zero(function.tables[function.result].ty);
    tidy::clean(&mut function, Branches::Keep);
    (Some(weighted), function)
}

fn vectorised(mut program: Program) -> Program {
    program.run("lanes", lanes::vectorise);
    tidy::clean(&mut program, Branches::Keep);
    program
}

fn gradient(mut program: Program) -> Program {
    program.run("reverse", reverse::add_backward_sweep);
    tidy::clean(&mut program, Branches::Keep);
    program.run("scatter", |program| {
        reverse::merge_scatters(&mut program.tables, &mut program.body)
    });
    tidy::clean(&mut program, Branches::Keep);
    program
}

/// Looking through the tangents of a result costs no more than writing them.
fn quick(function: &Program) -> Program {
    Program {
        products: Products::Quick,
        ..function.clone()
    }
}

fn pushed_forward(mut program: Program, wanted: &Wanted) -> Program {
    match wanted.derivative {
        Derivative::Columns => program.run("columns", |program| {
            tangent::push_in_lanes(program, COLUMNS)
        }),
        _ => program.run("tangent", tangent::push_forward),
    }
    program
        .outputs
        .retain(|output| wanted.parameters.contains(&output.name()));
    tidy::clean(&mut program, Branches::Keep);
    program
}

fn finish(program: Program, wanted: &Wanted) -> Body {
    program.assert_valid("the last pass");
    let mut has_loops = false;
    walk(&program.body, &mut |stmt| {
        has_loops |= matches!(stmt, Stmt::Loop(_))
    });
    Body {
        code: emit::body(&program, has_loops),
        is_dispatched: match wanted.derivative {
            Derivative::Columns => true,
            Derivative::Work => false,
            _ => has_loops,
        },
    }
}
