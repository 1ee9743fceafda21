package pages

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxBrandFile = 1 << 20

// Brand serves the operator's own files. Each is nil if there is none.
type Brand struct{ Logo, Stylesheet http.Handler }

// ReadBrand reads the files of --logo and --stylesheet. Either path may be empty.
func ReadBrand(logo, stylesheet string) (brand Brand, err error) {
	if brand.Logo, err = readAsset(logo, ".svg", ".png", ".jpg", ".jpeg", ".webp"); err != nil {
		return Brand{}, fmt.Errorf("--logo: %w", err)
	}
	if brand.Stylesheet, err = readAsset(stylesheet, ".css"); err != nil {
		return Brand{}, fmt.Errorf("--stylesheet: %w", err)
	}
	return brand, nil
}

func readAsset(path string, extensions ...string) (handler http.Handler, err error) {
	if path == "" {
		return handler, nil
	}
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(extensions, extension) {
		return nil, fmt.Errorf("%q must be a file whose name ends in %s", path, strings.Join(extensions, " or "))
	}
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBrandFile+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBrandFile {
		return nil, fmt.Errorf("%q is over 1 MiB", path)
	}
	return Asset(assetTypes[extension], content), nil
}
