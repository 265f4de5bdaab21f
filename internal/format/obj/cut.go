package obj

import "navwatch/internal/base/diag"

// maxChunkBytes bounds the memory spent on a file that has no line ends.
const maxChunkBytes = 64 << 20

func notText() *diag.Diagnostic {
	return diag.New("obj_binary", "this is binary data, not the text of an OBJ file in UTF-8; export the level again as Wavefront OBJ")
}

// cut divides the file into chunks of about the given length.
func (d *document) cut(length int64) error {
	const probe = 512
	size := d.file.Size
	for from := int64(0); from < size; {
		to := size
		for at := from + length; at < size && at-from <= maxChunkBytes; at += probe {
			window, err := d.file.Bytes(at, probe)
			if err != nil {
				return err
			}
			if start := statementStart(window); start > 0 {
				to = at + int64(start)
				break
			}
		}
		if to-from > maxChunkBytes {
			return notText()
		}
		d.chunks = append(d.chunks, chunk{from: from, to: to})
		from = to
	}
	return nil
}

// statementStart returns an offset at which a statement is sure to start, whatever precedes the window, or 0.
func statementStart(window []byte) int {
	continued := true
	for i, b := range window[:len(window)-1] {
		switch {
		case b == '\r' && window[i+1] == '\n':
		case isLineEnd(b) && !continued:
			return i + 1
		case !isLineEnd(b) && !isBlank(b):
			continued = b == '\\'
		}
	}
	return 0
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\f' || b == '\v' }
