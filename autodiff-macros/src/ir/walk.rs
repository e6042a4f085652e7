//! Questions about statements that several stages ask.

use proc_macro2::TokenStream;
use syn::Lifetime;

use super::place::{Place, VarId};
use super::stmt::{
    Arg, ArgValue, Arm, Block, Branch, Call, Callable, Callee, FlowKind, Form, Function, Locator,
    Stmt,
};

impl Block {
    /// Visits every statement of one function, outer before inner.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in &self.stmts {
            visit(stmt);
            stmt.blocks()
                .into_iter()
                .for_each(|block| block.walk(visit));
        }
    }

    /// Like `walk`, but not into checkpoints, which keep what they save to themselves.
    pub fn walk_outside_checkpoints<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in &self.stmts {
            visit(stmt);
            if !stmt.is_checkpoint() {
                stmt.blocks()
                    .into_iter()
                    .for_each(|block| block.walk_outside_checkpoints(visit));
            }
        }
    }

    /// Like `walk`, and into the closures that calls are given.
    pub fn walk_with_closures<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        self.walk(&mut |stmt| {
            visit(stmt);
            for closure in stmt.closures() {
                closure.body.walk_with_closures(visit);
            }
        });
    }

    /// The closures that calls are given, but not those inside them.
    pub fn closures_mut(&mut self) -> Vec<&mut Function> {
        let mut closures = Vec::new();
        for stmt in &mut self.stmts {
            match stmt {
                Stmt::Call(call) => closures.extend(call.closures_mut()),
                _ => closures.extend(stmt.blocks_mut().into_iter().flat_map(Block::closures_mut)),
            }
        }
        closures
    }

    pub fn any(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |stmt| found |= test(stmt));
        found
    }

    /// The labels outside the block that it may jump to.
    pub fn exits(&self) -> Vec<&Lifetime> {
        self.stmts.iter().flat_map(Stmt::exits).collect()
    }
}

impl Branch {
    /// Whether the backward sweep knows that `arm` ran once it knows that no earlier one did.
    pub fn is_implied(&self, arm: &Arm) -> bool {
        let is_exhaustive = match self.form {
            Form::Block(_) | Form::Checkpoint(_) | Form::Match(_) => true,
            Form::If(_) => self.arms.len() == 2,
            Form::Rest | Form::Fetched | Form::LetElse(_) => false,
        };
        is_exhaustive
            && self.arms.last().is_some_and(|last| last.flag == arm.flag)
            && self
                .arms
                .iter()
                .all(|arm| arm.block.stmts.iter().any(Stmt::is_linear))
    }
}

impl Arg {
    /// Its code, unless it is a closure.
    pub fn plain(&self) -> Option<&TokenStream> {
        match &self.value {
            ArgValue::Plain(code) => Some(code),
            ArgValue::Callable { .. } => None,
        }
    }
}

impl Call {
    /// The arguments as the plain function takes them, unless one is a closure.
    pub fn plain_arguments(&self) -> Option<Vec<&TokenStream>> {
        self.args.iter().map(Arg::plain).collect()
    }

    fn closures_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.args.iter_mut().filter_map(|arg| match &mut arg.value {
            ArgValue::Callable {
                callable: Callable::Closure(function),
                ..
            } => Some(&mut **function),
            _ => None,
        })
    }
}

impl Stmt {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::Branch(branch) => branch.arms.iter().map(|arm| &arm.block).collect(),
            Stmt::Loop(repeat) => vec![&repeat.body],
            _ => Vec::new(),
        }
    }

    pub fn is_checkpoint(&self) -> bool {
        matches!(self, Stmt::Branch(branch) if matches!(branch.form, Form::Checkpoint(_)))
    }

    /// The nested blocks, those of closures too.
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::Branch(branch) => branch.arms.iter_mut().map(|arm| &mut arm.block).collect(),
            Stmt::Loop(repeat) => vec![&mut repeat.body],
            Stmt::Call(call) => call
                .closures_mut()
                .map(|closure| &mut closure.body)
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn closures(&self) -> impl Iterator<Item = &Function> {
        let args = if let Stmt::Call(call) = self {
            &call.args[..]
        } else {
            &[]
        };
        args.iter().filter_map(|arg| match &arg.value {
            ArgValue::Callable {
                callable: Callable::Closure(function),
                ..
            } => Some(&**function),
            _ => None,
        })
    }

    pub fn exits(&self) -> Vec<&Lifetime> {
        let own = match self {
            Stmt::Plain(plain) => return plain.exits.iter().collect(),
            Stmt::Loop(repeat) => Some(&repeat.label),
            Stmt::Branch(branch) if let Form::Block(label) = &branch.form => label.as_ref(),
            _ => None,
        };
        self.blocks()
            .into_iter()
            .flat_map(Block::exits)
            .filter(|label| Some(*label) != own)
            .collect()
    }

    /// The plain variables that exist once this statement has run.
    pub fn defines(&self) -> Vec<VarId> {
        match self {
            Stmt::Plain(plain) => plain.result.iter().chain(&plain.binds).copied().collect(),
            Stmt::Scalar(scalar) => vec![scalar.result],
            Stmt::Call(call) => vec![call.result],
            Stmt::Branch(branch) => vec![branch.result],
            Stmt::Loop(repeat) => vec![repeat.result],
            Stmt::Locate(locate) => match locate.by {
                Locator::Accessor {
                    result, selector, ..
                } => vec![locate.locator, result, selector],
                Locator::View(ref view) => vec![locate.locator, view.found],
                Locator::Index { .. } => vec![locate.locator],
            },
            Stmt::Declare(..) | Stmt::Link(..) | Stmt::Flow(_) | Stmt::Fetch(_) => Vec::new(),
        }
    }

    /// The variable whose shadow begins here.
    pub fn declares(&self) -> Option<VarId> {
        match self {
            Stmt::Declare(var, _) => Some(*var),
            Stmt::Scalar(scalar) => Some(scalar.result),
            Stmt::Call(call) => Some(call.result),
            _ => None,
        }
    }

    /// The shadows that this statement itself reads, and those that it may write.
    pub fn accesses(&self) -> (Vec<&Place>, Vec<&Place>) {
        match self {
            Stmt::Flow(flow) => {
                let changed = flow
                    .from
                    .iter()
                    .filter(|_| matches!(flow.kind, FlowKind::Move | FlowKind::Point));
                (
                    flow.from.iter().collect(),
                    changed.chain([&flow.to]).collect(),
                )
            }
            Stmt::Scalar(scalar) => (
                scalar
                    .operands
                    .iter()
                    .flat_map(|operand| &operand.shadow)
                    .collect(),
                Vec::new(),
            ),
            Stmt::Call(call) => {
                let captures = if let Callee::Closure(_, place) = &call.callee {
                    Some(place)
                } else {
                    None
                };
                let written = call
                    .args
                    .iter()
                    .filter(|arg| arg.written)
                    .flat_map(|arg| &arg.shadow);
                (
                    call.args
                        .iter()
                        .flat_map(|arg| &arg.shadow)
                        .chain(captures)
                        .collect(),
                    written.chain(captures).collect(),
                )
            }
            _ => (Vec::new(), Vec::new()),
        }
    }

    pub fn places(&self) -> Vec<&Place> {
        let (read, written) = self.accesses();
        [read, written].concat()
    }

    /// Whether the backward sweep has anything to do here.
    pub fn is_linear(&self) -> bool {
        matches!(self, Stmt::Flow(_) | Stmt::Scalar(_) | Stmt::Call(_))
            || self
                .blocks()
                .iter()
                .any(|block| block.stmts.iter().any(Stmt::is_linear))
    }
}
