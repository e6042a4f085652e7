use differentiate::prelude::*;

#[derive(Differentiable)]
struct Link { value: f64, next: Option<Box<Link>> }

impl Link {
    fn as_ref(&self) -> &Link { self.next.as_deref().unwrap_or(self) }
    fn borrow(&self) -> &Link { self.as_ref() }
    fn clone(&self) -> Link { Link { value: 0.0, next: None } }
}

#[differentiate]
fn lent(link: &Link) -> f64 { link.as_ref().value }

#[differentiate]
fn borrowed(link: Box<Link>) -> f64 { link.borrow().value }

#[differentiate]
fn cloned(link: &Link) -> f64 { link.clone().value }

fn main() {}
