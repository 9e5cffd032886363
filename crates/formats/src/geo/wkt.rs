//! The syntax of well-known text, in all its dialects: `KEYWORD["text", 1.5, NESTED[…]]`.

use std::iter::Peekable;

/// Real systems nest about seven deep.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Node {
    /// In upper case. Empty for the root, whose children are the systems that the text lists.
    pub(super) keyword: String,
    /// Its quoted texts, numbers and bare words, in order.
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// `None` if its brackets do not match.
    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::default().with_contents(&mut text.chars().peekable(), 0)
    }

    fn with_contents(mut self, letters: &mut Peekable<std::str::Chars>, depth: usize) -> Option<Self> {
        while let Some(letter) = letters.next() {
            match letter {
                '"' => self.values.push(letters.by_ref().take_while(|&letter| letter != '"').collect()),
                '[' | '(' if depth < MAX_DEPTH => {
                    let child = Self { keyword: self.values.pop()?.to_uppercase(), ..Self::default() };
                    self.children.push(child.with_contents(letters, depth + 1)?);
                }
                '[' | '(' => return None,
                ']' | ')' => return (depth > 0).then_some(self),
                _ if is_in_word(letter) => {
                    let rest = std::iter::from_fn(|| letters.next_if(|&letter| is_in_word(letter)));
                    self.values.push(std::iter::once(letter).chain(rest).collect());
                }
                _ => {}
            }
        }
        (depth == 0).then_some(self)
    }

    pub(super) fn text(&self, at: usize) -> &str {
        self.values.get(at).map_or("", String::as_str)
    }

    pub(super) fn number(&self, at: usize) -> Option<f64> {
        self.text(at).parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub(super) fn numbers(&self) -> Vec<f64> {
        (0..self.values.len()).filter_map(|at| self.number(at)).collect()
    }

    pub(super) fn children<'a>(&'a self, keywords: &'a [&str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| keywords.contains(&&*child.keyword))
    }

    /// The first with one of these keywords, at any depth. An outer one comes before those inside it.
    pub(super) fn find(&self, keywords: &[&str]) -> Option<&Self> {
        let is_wanted = |node: &Self| keywords.contains(&&*node.keyword);
        self.children.iter().find_map(|child| if is_wanted(child) { Some(child) } else { child.find(keywords) })
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-' | '+')
}
