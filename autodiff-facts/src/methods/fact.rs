//! What the name of a method can tell of it.

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    // What it does to its receiver.
    /// It is taken to leave it as it was. The borrow checker confirms that wherever it matters.
    OnlyReads,
    /// The same, and no type is likely to have a method of this name that writes.
    SurelyReads,
    /// It looks only at the length.
    Length,
    /// It takes `&mut self`, though its name does not end in `_mut`.
    Mutates,
    /// It puts its argument there.
    Stores,
    /// It may write an `Option`, so a temporary one needs a shadow of its own.
    ChangesOption,
    /// If the receiver is or holds a `&mut`, so does the result.
    PassesBorrow,
    /// It can take a float somewhere that no type shows.
    Smuggles,
    /// It has no effect, so a getter that calls it can run twice.
    Harmless,
    /// With this many arguments, it reads a cell.
    ReadsCell(usize),
    /// With this many arguments, it may write a cell. Two stands for more as well.
    WritesCell(usize),

    // What it gives.
    /// From an integer, an integer.
    Integer,
    Predicate,
    /// No float, whatever the receiver is.
    Observes,
    ExposesBits,
    /// The receiver again, in another type or another place.
    Copies,
    /// The same, through `Clone`.
    Clones,
    /// From a sequence, an integer.
    GivesCount,
    /// From an `Option` or a `Result`, what it holds.
    GivesPayload,
    /// An `Option` or a `Result`, on any type that is likely to have it.
    GivesOptional,

    // What it does with its arguments.
    ClonesArgument,
    ClonesElements,
    /// Its template reads the receiver after the argument has run.
    EagerArgument,
    /// It calls a function on each element.
    MapsElements,

    // Whose it is.
    /// Only `Option` and `Result` are likely to have it.
    OnlyOfOptional,
    /// It is std's only if its last argument is a function.
    NeedsFunction,
    /// `Vec` and arrays reach it through `Deref`, so a user's trait would win. The runtime's `Decoy` has it.
    HasDecoy,

    // Its part in a chain of iterators.
    /// It makes an iterator of a sequence.
    Source,
    /// An adapter that no other type of std has.
    Adapter,
    /// An adapter that `Option` or arrays have too.
    SharedAdapter,
    /// A source or an adapter whose items follow from their positions, so that it can start again anywhere.
    Regular,
    /// From the back, it runs the closures of the items that it drops.
    DropsFromBack,
    /// It may end an endless iterator.
    Ends,
    /// Its closure decides how many items there are.
    DecidesLength,
    /// Whether std still knows their number depends on the types.
    BlursLength,
    /// An adapter that hands a `fold` on to its source, or a consumer that is one.
    Folds,
    /// It most likely gives an iterator, which is not taken apart.
    GivesIterator,
    NamedAsIterator,
    /// A consumer that no other type of std has, so whatever it follows is an iterator.
    Consumer,
    /// Its result holds no item.
    ObservesItems,
    /// The iterator can go on afterwards.
    Resumes,

    // What it does with text.
    AppendsText,
    /// Its argument is for the case of a failure.
    ReportsFailure,
    /// Its result holds none of the text.
    MeasuresText,
    /// It gives the text to its function.
    HandsOnText,
    /// Its result is text only if it was given some.
    CopiesText,
    /// It changes only the type.
    ConvertsText,
    /// It keeps or drops the text, and reads nothing from it.
    TakesText,
    /// From text, text.
    GivesText,
}

impl Fact {
    pub(super) fn implies(self, other: Fact) -> bool {
        use Fact::*;
        self == other
            || matches!(
                (self, other),
                (Predicate | SurelyReads | Length, OnlyReads)
                    | (Length, SurelyReads)
                    | (ExposesBits, Smuggles)
                    | (Clones, Copies)
                    | (ConvertsText, TakesText)
            )
    }
}
