package kernel

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/words"
)

var (
	interrogatives = strings.Fields("what when where who whom whose which why how whether")
	// auxiliaries open a question that has no question mark, or follow its "when" or "where".
	auxiliaries = strings.Fields("is are was were did does s")
	modals      = strings.Fields("can could would will do should")
	// filler says nothing of what is asked for, besides the words that Terms leaves out.
	filler = strings.Fields("why whom whose whether could been being has had there these those he she they his her am " +
		"tell know say said again just get got not no but than many much some re ve ll d m don didn doesn isn")
	// chineseQuestions are the words that make a Chinese sentence a question.
	chineseQuestions = "什么时候 什麼時候 为什么 為什麼 什么 什麼 怎么 怎麼 哪里 哪裡 多少 谁 誰 吗 嗎"
)

// isQuestion reports whether an input asks something. A request is no question, even if
// it has the form of one: "can you run the tests?"
func isQuestion(input string) bool {
	text := words.Split(input)
	if len(text) == 0 {
		return false
	}
	end := strings.TrimRight(input, " \n!\"')")
	marked := strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？")
	if isRequest(text) {
		return marked && slices.ContainsFunc(text, func(word string) bool { return slices.Contains(interrogatives, word) })
	}
	if marked || hits(text, chineseQuestions) > 0 && keywordIntent(text) == intentConverse {
		return true
	}
	if len(text) == 1 {
		return false
	}
	if text[0] == "when" || text[0] == "where" {
		return slices.Contains(auxiliaries, text[1]) || slices.Contains(modals, text[1])
	}
	return slices.Contains(interrogatives, text[0]) || slices.Contains(auxiliaries, text[0]) && text[0] != "s"
}

// isRequest reports whether a text starts with an intent's keyword, after any politeness.
func isRequest(text words.Text) bool {
	if len(text) > 2 && text[0] != "do" && slices.Contains(modals, text[0]) && text[1] == "you" {
		text = text[2:]
	}
	if len(text) > 1 && text[0] == "please" {
		text = text[1:]
	}
	return keywordIntent(text[:1]) != intentConverse
}

// withoutFiller drops the words that only hold a sentence together.
func withoutFiller(text words.Text) words.Text {
	return slices.DeleteFunc(slices.Clone(text), func(word string) bool { return slices.Contains(filler, word) })
}

// askingWords ask for a recall, and are no part of what is to be recalled.
const askingWords = recallKeywords + " remember"

// termsOf returns the words that a question is about, one for each stem.
func termsOf(question words.Text) (terms []string) {
	var rest words.Text
	asking := strings.Fields(askingWords + " " + chineseQuestions)
	for _, word := range withoutFiller(question) {
		for _, keyword := range asking {
			if (words.Text{word}).Count(words.Text{keyword}) > 0 {
				word = strings.ReplaceAll(word, keyword, " ")
			}
		}
		rest = append(rest, strings.Fields(word)...)
	}
	for _, term := range rest.Terms(questionTerms) {
		if !slices.Contains(words.Text(terms).Stems(), words.Stem(term)) {
			terms = append(terms, term)
		}
	}
	return terms
}
