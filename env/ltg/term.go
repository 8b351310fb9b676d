package ltg

import "fmt"

// A Term is a program: a [Card], a [Number], a [Var], or what [Apply] or [Lambda] makes of those.
// Like the game, it is strict: an argument is evaluated before the call, and a lambda's body only in it.
type Term interface{ isTerm() }

// A Number is a term from 0 to 65535.
type Number int

// A Var is a term that a [Lambda] around it binds.
type Var string

type application struct{ f, x Term }

// A hole matches any number, in a pattern.
type hole struct{}

func (Card) isTerm()        {}
func (Number) isTerm()      {}
func (Var) isTerm()         {}
func (application) isTerm() {}
func (hole) isTerm()        {}

// Apply returns f applied to the arguments in turn.
func Apply(f Term, arguments ...Term) Term {
	for _, x := range arguments {
		f = application{f, x}
	}
	return f
}

// Lambda returns the function of the variable, in S, K and I, by bracket abstraction.
func Lambda(v Var, body Term) Term {
	if body == v {
		return I
	}
	// K would evaluate its argument at once, so only what is a value already may go under it.
	if inert(body) && !mentions(body, v) {
		return Apply(K, body)
	}
	a := body.(application)
	if a.x == v && inert(a.f) && !mentions(a.f, v) {
		return a.f
	}
	return Apply(S, Lambda(v, a.f), Lambda(v, a.x))
}

func mentions(t, part Term) bool {
	a, ok := t.(application)
	return t == part || ok && (mentions(a.f, part) || mentions(a.x, part))
}

// inert reports whether evaluating the term runs no card.
func inert(t Term) bool {
	count := uint8(0)
	for a, ok := t.(application); ok; a, ok = t.(application) {
		if count++; count > 2 || !inert(a.x) {
			return false
		}
		t = a.f
	}
	card, isCard := t.(Card)
	return count == 0 || isCard && count < arities[card]
}

// matches reports whether the value is what the term builds. It appends the numbers at any holes to found.
func matches(t Term, v Value, found *[]int) bool {
	n, isNumber := v.Number()
	switch t := t.(type) {
	case Card:
		return v.card == t && v.count == 0
	case Number:
		return isNumber && n == int(t)
	case hole:
		*found = append(*found, n)
		return isNumber
	case application:
		if v.count == 0 {
			return false
		}
		v.count--
		return matches(t.f, v, found) && matches(t.x, v.arguments[v.count], found)
	}
	return false
}

// maxTermSize keeps the compiler's search short. A term that large takes thousands of turns to build.
const maxTermSize = 2000

func check(t Term, size *int) error {
	if *size++; *size > maxTermSize {
		return fmt.Errorf("the term has more than %d parts", maxTermSize)
	}
	switch t := t.(type) {
	case application:
		if err := check(t.f, size); err != nil {
			return err
		}
		return check(t.x, size)
	case Card:
		if t < cardCount {
			return nil
		}
	case Number:
		if t >= 0 && t <= maxNumber {
			return nil
		}
	case Var:
		return fmt.Errorf("no lambda binds %s", t)
	}
	return fmt.Errorf("%d is neither a card nor a number from 0 to %d", t, maxNumber)
}
