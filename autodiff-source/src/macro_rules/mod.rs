//! One step of a `macro_rules!`: choosing the arm for a call, and writing it out. Any doubt about what
//! rustc would do gives `None`. Which macro a name means, and hygiene, are left to the caller.

mod pattern;
mod token;

use proc_macro2::TokenStream;

use pattern::{Bindings, Pattern};
pub use token::{Token, read, write};

/// Matching takes time quadratic in this.
const MAX_TOKENS: usize = 1000;

pub struct Macro(Vec<Arm>);

struct Arm {
    matcher: Vec<Pattern>,
    transcriber: Vec<Pattern>,
}

/// The arm that a call has chosen, with what its variables hold.
pub struct Choice<'m>(&'m Arm, Bindings);

impl Macro {
    pub fn parse(rules: TokenStream) -> Option<Self> {
        let arm = |tokens: &[Token]| match tokens {
            [Token::Group(.., matcher), _, Token::Group(.., transcriber)] => Some(Arm {
                matcher: pattern::parse(matcher, true)?,
                transcriber: pattern::parse(transcriber, false)?,
            }),
            _ => None,
        };
        let tokens = read(rules);
        let arms = tokens.split(|own| own.text() == ";");
        let arms = Vec::from_iter(arms.filter(|own| !own.is_empty()));
        // A `#[cfg]` among the arguments may have been applied already, and could have chosen the arm.
        let takes_attributes = |arm: &&[Token]| {
            write(&arm[..1], &|_, inner| inner)
                .to_string()
                .contains('#')
        };
        if arms.len() > 1 && arms.iter().any(takes_attributes) {
            return None;
        }
        arms.into_iter().map(arm).collect::<Option<_>>().map(Self)
    }

    pub fn arm_count(&self) -> usize {
        self.0.len()
    }

    pub fn choose(&self, given: &[Token]) -> Option<Choice<'_>> {
        if size(given) > MAX_TOKENS {
            return None;
        }
        for arm in &self.0 {
            if let Some(bindings) = pattern::whole_matches(&arm.matcher, given)?.pop() {
                return Some(Choice(arm, bindings));
            }
        }
        None
    }
}

impl Choice<'_> {
    /// `own` may change each leaf and group that is the macro's own, and is shown the tokens before it.
    pub fn transcribe(&self, own: &mut dyn FnMut(&mut Token, &[Token])) -> Option<Vec<Token>> {
        pattern::transcribe(&self.0.transcriber, &self.1, own)
    }
}

fn size(tokens: &[Token]) -> usize {
    let of = |token: &Token| match token {
        Token::Leaf(..) => 1,
        Token::Group(.., inner) | Token::Fragment(_, inner) => 1 + size(inner),
    };
    tokens.iter().map(of).sum()
}
