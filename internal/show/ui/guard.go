package ui

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/ansdb/ansdb/internal/show/page"
)

// guard lets in only those who have been given the server's address.
//
//	Another user of the machine   lacks the token.
//	Another site's page           is known by Origin and Sec-Fetch-Site, and is sent no cookie.
//	A name that is rebound here   is known by Host.
type guard struct {
	// token is printed, launchToken is given to a browser, and pass is the cookie for either.
	token, launchToken, pass string
	isLaunched               atomic.Bool
	// cookie has the port in its name, since a browser keeps one jar for all ports.
	cookie string
	hosts  []string
}

func newGuard(port string) *guard {
	g := &guard{token: rand.Text(), launchToken: rand.Text(), pass: rand.Text(), cookie: "ansdb-" + port}
	g.hosts = []string{"127.0.0.1:" + port, "localhost:" + port}
	if port == "80" {
		g.hosts = append(g.hosts, "127.0.0.1", "localhost")
	}
	return g
}

func isSame(given, wanted string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}

const notLetIn = "Open the address that ansdb ui printed, with its token. The token changes each time that it starts."

func (g *guard) protect(next http.Handler) http.Handler {
	headers := map[string]string{
		"Content-Security-Policy": page.Policy(true) + "; frame-ancestors 'none'", "X-Content-Type-Options": "nosniff",
		"Cache-Control": "no-store", "Referrer-Policy": "no-referrer",
		"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch {
		case !slices.Contains(g.hosts, r.Host):
			http.Error(w, "This page is served only at "+g.hosts[0]+".", http.StatusForbidden)
		case isFromAnotherSite(r):
			http.Error(w, "Another site's page may not read this one.", http.StatusForbidden)
		case r.URL.Path == "/" && r.URL.Query().Has("token") && (g.takes(r.URL.Query().Get("token")) || g.hasPass(r)):
			//nolint:gosec // A secure cookie is not sent over plain HTTP, which is all that loopback has.
			http.SetCookie(w, &http.Cookie{Name: g.cookie, Value: g.pass, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case r.URL.Path == "/favicon.ico":
			w.WriteHeader(http.StatusNoContent)
		// A browser sends no cookie with a link from another site. The page has no data, and asks for that itself.
		case g.hasPass(r), isLink(r) && r.Header.Get("Sec-Fetch-Site") == "cross-site" && !r.URL.Query().Has("token"):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, notLetIn, http.StatusUnauthorized)
		}
	})
}

// isFromAnotherSite lets another site link to the page, and nothing more.
func isFromAnotherSite(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return origin != "" && origin != "http://"+r.Host || !slices.Contains([]string{"", "none", "same-origin"}, site) && !isLink(r)
}

func isLink(r *http.Request) bool {
	return r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
}

func (g *guard) takes(token string) bool {
	return isSame(token, g.token) || isSame(token, g.launchToken) && g.isLaunched.CompareAndSwap(false, true)
}

func (g *guard) hasPass(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(g.cookie), func(c *http.Cookie) bool { return isSame(c.Value, g.pass) })
}
