<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Sample search results</title>
<language>ko</language>
<item>
  <title>일본 시골 역, 고양이 부역장 임명 - 예시일보</title>
  <link>https://example.com/korea/1</link>
  <pubDate>Tue, 31 Mar 2026 06:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/korea/1">일본 시골 역, 고양이 부역장 임명</a> 예시일보]]></description>
  <source url="https://example.com">예시일보</source>
</item>
<item>
  <title>한일 고교생, 종이배 경주 공동 개최 - 견본뉴스</title>
  <link>https://example.com/korea/2</link>
  <pubDate>Wed, 01 Apr 2026 10:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/korea/2">한일 고교생, 종이배 경주 공동 개최</a> 견본뉴스]]></description>
  <source url="https://example.com">견본뉴스</source>
</item>
<item>
  <title>일본 편의점에 삼각형 호떡 등장 - 예시일보</title>
  <link>https://example.com/korea/3</link>
  <pubDate>Wed, 01 Apr 2026 01:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/korea/3">일본 편의점에 삼각형 호떡 등장</a> 예시일보]]></description>
  <source url="https://example.com">예시일보</source>
</item>
</channel>
</rss>
