<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Example World Service</title>
<language>en</language>
<item>
  <title>Kyoto temple opens a school for bell ringers</title>
  <link>https://example.com/asia-pacific/1?utm_source=rss</link>
  <pubDate>Tue, 31 Mar 2026 20:00:00 GMT</pubDate>
  <description><![CDATA[The first class has twelve pupils, who practise with padded hammers before dawn.]]></description>
</item>
<item>
  <title>Island nation counts its coconut palms</title>
  <link>https://example.com/asia-pacific/2</link>
  <pubDate>Wed, 01 Apr 2026 10:00:00 GMT</pubDate>
  <description><![CDATA[Volunteers expect the census to take two years.]]></description>
</item>
<item>
  <title>Japan to print timetables on rice crackers</title>
  <link>https://example.com/asia-pacific/3</link>
  <pubDate>Wed, 01 Apr 2026 08:00:00 GMT</pubDate>
  <description><![CDATA[A rural line says the edible timetables will cut litter. They come in soy and plain.]]></description>
</item>
<item>
  <title>Kyoto temple opens a school for bell ringers</title>
  <link>https://example.com/asia-pacific/1?utm_source=top</link>
  <pubDate>Tue, 31 Mar 2026 20:00:00 GMT</pubDate>
  <description><![CDATA[The first class has twelve pupils, who practise with padded hammers before dawn.]]></description>
</item>
<item>
  <title>Osaka robot learns to queue</title>
  <link>https://example.com/asia-pacific/4</link>
  <pubDate>Wed, 01 Apr 2026 02:00:00 GMT</pubDate>
  <description><![CDATA[Its makers say that waiting politely was harder to teach than walking.]]></description>
</item>
</channel>
</rss>
