package importer

import (
	"slices"
	"strings"
)

// A token is a shell word without its quotes, or an operator.
type token struct {
	text     string
	operator bool
	// output is the file to which standard output is redirected after it, if any.
	output string
}

// is reports whether t is one of these operators.
func (t token) is(operators ...string) bool { return t.operator && slices.Contains(operators, t.text) }

// tokenize splits a command line, leaving out comments and redirections of
// output. Input is part of the work, so its redirection stays, as a word.
func tokenize(line string) []token {
	var tokens []token
	nextIsOutputFile, isStdout := false, false
	for {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			return tokens
		}
		if direction, rest, ok := cutRedirection(line); ok {
			nextIsOutputFile = direction == '>'
			isStdout = line[0] != '2' && !strings.HasSuffix(line[:len(line)-len(rest)], "&")
			if direction == '<' {
				tokens = append(tokens, token{text: "<"})
			}
			line = rest
			continue
		}
		if operator, rest, ok := cutOperator(line); ok {
			tokens = append(tokens, token{text: operator, operator: true})
			line = rest
			continue
		}
		word, rest := cutWord(line)
		if !nextIsOutputFile {
			asTyped := line[:len(line)-len(rest)]
			tokens = append(tokens, token{text: word, operator: isOneOf(asTyped, "{", "}")})
		} else if isStdout && len(tokens) > 0 {
			tokens[len(tokens)-1].output = word
		}
		nextIsOutputFile = false
		line = rest
	}
}

// cutRedirection takes a redirection such as 2>& from the start of s. Its direction is < or >.
func cutRedirection(s string) (direction byte, rest string, ok bool) {
	rest = strings.TrimLeft(s, "0123456789&")
	if !strings.HasPrefix(rest, ">") && !strings.HasPrefix(rest, "<") {
		return 0, s, false
	}
	return rest[0], strings.TrimLeft(rest, "<>&|"), true
}

// cutOperator takes an operator from the start of s.
func cutOperator(s string) (operator, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(s, "|&"); ok {
		return "|", rest, true // the & only redirects errors
	}
	for _, operator := range []string{"&&", "||", "|", "&", ";", "(", ")"} {
		if rest, ok := strings.CutPrefix(s, operator); ok {
			return operator, rest, true
		}
	}
	return "", s, false
}

// cutWord takes one word from the start of s, and removes its quotes. A $(...) stays whole.
func cutWord(s string) (word, rest string) {
	var text []byte
	var openQuote byte // 0 outside quotes
	depth := 0         // of brackets within $(...)
	for i := 0; i < len(s); i++ {
		c := s[i]
		quoted := openQuote != 0
		switch {
		case quoted && c == openQuote:
			openQuote = 0
		case c == '\\' && openQuote != '\'' && i+1 < len(s):
			i++
			text = append(text, s[i])
		case quoted:
			text = append(text, c)
		case c == '"' || c == '\'':
			openQuote = c
		case c == '(' && (depth > 0 || strings.HasSuffix(s[:i], "$")):
			depth++
			text = append(text, c)
		case c == ')' && depth > 0:
			depth--
			text = append(text, c)
		case depth == 0 && strings.IndexByte(" ;&|()<>", c) >= 0:
			return string(text), s[i:]
		default:
			text = append(text, c)
		}
	}
	return string(text), ""
}

func wordsOf(tokens []token) []string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.text
	}
	return words
}

// commandText joins a command's words as GNU time -v does. A final tee or tail
// only keeps the output, so it is left out.
func commandText(tokens []token) string {
	words := wordsOf(tokens)
	for i := range len(tokens) - 1 {
		if tokens[i].is("|") && isOneOf(words[i+1], "tee", "tail") {
			return strings.Join(words[:i], " ")
		}
	}
	return strings.Join(words, " ")
}
