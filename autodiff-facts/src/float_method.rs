//! What the compilers read from a row of [`float_methods!`](crate::float_methods).

use std::sync::LazyLock;

#[derive(Debug)]
pub struct FloatMethod {
    pub name: &'static str,
    /// Without the receiver.
    pub arity: usize,
    pub form: Form,
    pub reads: Reads,
    pub marks: &'static [Mark],
}

/// Of its derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Number,
    Ratio,
    Reciprocal,
}

/// What its derivatives look at. The rest need not be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reads {
    /// They are zero.
    Nothing,
    Result,
    Arguments,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// It costs about one. Without this mark or the next, it is a call to the system's mathematics.
    Instruction,
    /// The runtime's `fast` module must have a version of it for lanes.
    HasLanes,
    /// Its second derivatives are zero wherever they exist.
    PiecewiseLinear,
    /// It is the library's own, and not std's.
    Activation,
    /// It is only ever called through its sibling.
    NotInlined,
}

fn reads(arguments: &[&str], result: &str, partials: &[&str]) -> Reads {
    let mentions = |name: &&str| {
        let is_in_word = |own: char| own.is_alphanumeric() || own == '_';
        let mut words = partials
            .iter()
            .flat_map(|partial| partial.split(move |own| !is_in_word(own)));
        words.any(|word| word == *name)
    };
    match (arguments.iter().any(mentions), mentions(&result)) {
        _ if partials.iter().all(|partial| *partial == "zero()") => Reads::Nothing,
        (true, true) => Reads::Both,
        (false, true) => Reads::Result,
        (_, false) => Reads::Arguments,
    }
}

macro_rules! table {
    ($($(#[$mark:ident])* $name:ident($($x:ident),+ $(; $n:ident: $N:ty)?) -> $y:tt $(as $form:ident)? => $($partial:expr),+;)*) => {
        vec![$({
            let arguments = [$(stringify!($x),)+ $(stringify!($n))?];
            FloatMethod {
                name: stringify!($name),
                arity: arguments.len() - 1,
                form: [$(Form::$form,)? Form::Number][0],
                reads: reads(&arguments, stringify!($y), &[$(stringify!($partial)),+]),
                marks: &[$(Mark::$mark),*],
            }
        }),*]
    };
}

impl FloatMethod {
    /// `None` also for one that is not inlined.
    pub fn named(name: &str) -> Option<&'static FloatMethod> {
        static ALL: LazyLock<Vec<FloatMethod>> = LazyLock::new(|| crate::float_methods!(table));
        let found = ALL.iter().find(|own| own.name == name);
        found.filter(|own| !own.has(Mark::NotInlined))
    }

    /// The same, of those that std has.
    pub fn of_std(name: &str) -> Option<&'static FloatMethod> {
        FloatMethod::named(name).filter(|own| !own.has(Mark::Activation))
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }
}

#[cfg(test)]
mod tests {
    use super::{FloatMethod, Reads};

    #[test]
    fn what_a_derivative_reads_follows_from_its_row() {
        let reads = ["floor", "exp", "sin", "fract", "hypot", "powi"]
            .map(|name| FloatMethod::named(name).unwrap().reads);
        use Reads::*;
        assert_eq!(reads, [Nothing, Result, Arguments, Arguments, Both, Both]);
    }
}
