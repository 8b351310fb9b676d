package kernel

// Squares describes pooling. Cells has the offsets of Size cells for each square, the highest last, and Depth numbers
// lie at each. Depth is a multiple of [Align].
type Squares struct {
	Cells       []int32
	Size, Depth int
}

func (s Squares) outputs() int { return len(s.Cells) / s.Size * s.Depth }

// Max sets Depth numbers of y for each square to the largest of those in its cells of x.
func (s Squares) Max(y, x []float32) { poolMax(&s, y[:s.outputs()], x[:last(s.Cells)+s.Depth]) }

// MaxBack adds each number of dy to dx, at the first cell from which Max could have taken that number of y.
func (s Squares) MaxBack(dx, dy, y, x []float32) {
	inputs := last(s.Cells) + s.Depth
	poolMaxBack(&s, dx[:inputs], dy[:s.outputs()], y[:s.outputs()], x[:inputs])
}

func (s *Squares) square(output int) []int32 { return s.Cells[output/s.Depth*s.Size:][:s.Size] }

func poolMaxPortable(s *Squares, y, x []float32) {
	for at := 0; at < len(y); at += s.Depth {
		top, cells := y[at:][:s.Depth], s.square(at)
		copy(top, x[cells[0]:])
		for _, cell := range cells[1:] {
			for j, number := range x[cell:][:len(top)] {
				top[j] = max(top[j], number)
			}
		}
	}
}

func poolMaxBackPortable(s *Squares, dx, dy, y, x []float32) {
	for at := 0; at < len(y); at += s.Depth {
		cells := s.square(at)
		for j, top := range y[at:][:s.Depth] {
			for _, cell := range cells {
				if x[int(cell)+j] == top {
					dx[int(cell)+j] += dy[at+j]
					break
				}
			}
		}
	}
}
