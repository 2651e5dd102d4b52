package social

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSearchMatches(t *testing.T) {
	for _, c := range []struct {
		handle, name string
		finds, not   []string
	}{
		{"zs", "Zoë Smith", []string{"zoe", "ZOË", "Zoe\u0308", "smi", "smith zo", " z ", "@zs", "ｚｏｅ"}, []string{"oe", "zoe jones", "%", "_", "z_e", "@"}},
		{"john_smith", "", []string{"john_s", "JOHN"}, []string{"smith", "john s", "john%"}},
		{"x", "Jean-Luc O’Brien (Bob)", []string{"jean-l", "luc", "o'b", "brien", "bob", "(b"}, []string{"uc", "-"}},
		{"x", "北京的王小明", []string{"小明", "北", "的王", "明"}, []string{"北明", "明小"}},
		{"小明abc", "", []string{"明", "明a", "abc"}, []string{"bc"}},
		{"x", "Иван Орлов Семён", []string{"орл", "ОРЛОВ", "семен"}, []string{"рлов"}},
		{"x", "Οδυσσέας", []string{"ΟΔΥΣ", "οδυσσεας"}, nil},
		{"x", "Straße Łukasz Søren İpek Işık Đức", []string{"strasse", "luk", "soren", "ipek", "isik", "duc"}, nil},
		{"x", "김민수", []string{"민수", "미", "김ㅁ"}, []string{"인"}},
		{"x", "やまだ ﾀﾛｰ", []string{"まだ", "ロー", "タロ"}, []string{"ざ"}},
		{"x", "Sean O’Neill", []string{"oneill", "o'neill", "O´Neill", "o`ne", "o’", "neill"}, []string{"eill", "seanoneill"}},
		{"x", "ONeill Hawaiʻi J.R.R. Ann–Marie", []string{"o'neill", "hawaii", "jrr", "j.r", "annmarie", "ann-m"}, []string{"neill", "an-"}},
		{"x", "田中 太郎", []string{"田中太郎", "中太", "太郎 田中"}, []string{"太郎田中"}},
		{"x", "田中太郎", []string{"田中 太郎", "田中　太郎"}, nil},
		{"x", "김 민수 Kim", []string{"김민수", "kim", "민수kim"}, nil},
		{"x", "サクラ ガーデン", []string{"さくら", "ｻｸﾗ", "ｶﾞｰﾃﾞﾝ", "さくらがーでん"}, []string{"かー"}},
		{"x", "ジョン・スミス 市ヶ谷", []string{"ジョンスミス", "じょん すみす", "ジョン･スミス", "市ケ谷"}, nil},
		{"x", "マリー ローズ ひで", []string{"マリーローズヒデ"}, nil},
		{"x", "علي كريم", []string{"علی", "کریم", "على"}, nil},
		{"x", "علی کریمی", []string{"علي", "كريمي"}, nil},
		{"x", "فاطمة إيمان ٱلله", []string{"فاطمه", "فاطمۃ", "ايمان", "أيمان", "الله"}, nil},
		{"x", "محـــمد ۱۲۳ 45", []string{"محمد", "مـحمد", "123", "١٢٣", "٤٥", "४५"}, []string{"124"}},
		{"x", "สมชาย", []string{"ชาย"}, nil},
		{"x", "مُحَمَّد أحمد", []string{"محم", "احمد"}, []string{"حمد"}},
		{"x", "किरण", []string{"कि"}, []string{"कर", "रण"}},
		{"x", `100% "a\b" 🍕`, []string{"100%", `"a\`, "🍕"}, []string{"1%"}},
		{"x", strings.Repeat("long", 25), []string{strings.Repeat("long", 20)}, []string{strings.Repeat("long", 19) + "x"}},
	} {
		words := Profile{Handle: c.handle, Name: c.name}.SearchWords()
		for _, text := range append(c.finds, c.not...) {
			search, err := ParseSearch(text)
			require.NoError(t, err)
			require.NotEmpty(t, search.Terms)
			assert.Equal(t, slices.Contains(c.finds, text), search.Matches(words), "%q in %q", text, words)
		}
	}
}

func FuzzEveryMatchHasAKey(f *testing.F) {
	f.Add("北京的王小明", "王小")
	f.Add("Jean-Luc Zoë", "luc zoe")
	f.Add("Ann Annabel Christopher", "a ann annab c christ")
	f.Add("one two three four five six seven", "seven t")
	f.Add(strings.Repeat("한", 100), strings.Repeat("한", 9))
	f.Add(strings.Repeat("a-", 50), "a-a")
	f.Add(strings.Repeat("ﷺ", 100), "الله")
	f.Fuzz(func(t *testing.T, name, text string) {
		search, err := ParseSearch(text)
		words := Profile{Handle: "x", Name: name}.SearchWords()
		require.LessOrEqual(t, len(words), maxWordsBytes)
		if err != nil || !search.Matches(words) {
			return
		}
		for _, lookup := range search.KeyLookups() {
			start := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(lookup.Start), " ", "."))
			finds := func(key string) bool {
				return start.MatchString(key) || (lookup.LongNameStart != "" && strings.HasPrefix(key, lookup.LongNameStart))
			}
			assert.True(t, slices.ContainsFunc(words.Keys(), finds), "%q in %q", lookup, words)
		}
	})
}
