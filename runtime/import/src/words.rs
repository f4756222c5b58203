//! The words in an artist's name for something.

/// The words of a name, in lower case: `M_OakWood.001` has `m`, `oak` and `wood`.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let starts_a_word = before.is_lowercase() || letters.peek().is_some_and(|next| next.is_lowercase());
        if letter.is_alphabetic() {
            if !before.is_alphabetic() || (letter.is_uppercase() && starts_a_word) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
        }
        before = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_part_at_signs_digits_and_capitals() {
        assert_eq!(super::words("SMWall_OakWood2x.001 BÉTON"), ["sm", "wall", "oak", "wood", "x", "béton"]);
    }
}
