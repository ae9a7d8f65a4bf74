//! The order of things that depend on each other.

/// What a walk from some nodes finds.
#[derive(Default)]
pub struct Walk {
    /// Each node reached, after all that it leads to.
    pub order: Vec<usize>,
    /// The edge that closes each cycle.
    pub cycles: Vec<(usize, usize)>,
}

/// Walks depth first, with a stack of its own: a chain may be as long as the input.
pub fn walk(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>) -> Walk {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let (mut found, mut states, mut stack) = (Walk::default(), vec![State::New; edges.len()], Vec::new());
    for start in starts {
        if states[start] == State::New {
            stack.push((start, edges[start].iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            let node = *node;
            states[node] = State::Open;
            match rest.next().map(|&next| (next, states[next])) {
                Some((next, State::New)) => stack.push((next, edges[next].iter())),
                Some((next, State::Open)) => found.cycles.push((node, next)),
                Some((_, State::Done)) => {}
                None => {
                    states[node] = State::Done;
                    found.order.push(node);
                    stack.pop();
                }
            }
        }
    }
    found.cycles.dedup();
    found
}
